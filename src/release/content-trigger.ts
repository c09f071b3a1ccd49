import type * as NullResource from "@cdktf/provider-null/lib/resource";
import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { ReleaseInputs } from "./config";
import { Chart } from "../chart/chart";
import { sha256 } from "../hash";
import { encodeText } from "../terraform/encode";

/** A `null_resource` that is replaced whenever a release's chart or post-renderer files change. */
export function contentTrigger(scope: Construct, { chart, content }: ReleaseInputs): TerraformResource {
  const { Resource }: typeof NullResource = require("@cdktf/provider-null/lib/resource");
  const fetched =
    chart instanceof Chart ? undefined : { chart: encodeText(`${chart.url} ${chart.name} ${chart.version}`) };
  return new Resource(scope, "Content", { triggers: { content: sha256(content), ...fetched } });
}
