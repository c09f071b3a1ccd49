import type * as NullResource from "@cdktf/provider-null/lib/resource";
import { TerraformElement, TerraformResourceLifecycle } from "cdktf";
import { Construct } from "constructs";
import { ReleaseInputs } from "./config";
import { sha256 } from "../../core/hash";
import { Chart } from "../../helm/chart/chart";
import { addressOf } from "../../terraform/dependencies";
import { encodeText } from "../../terraform/encode";

/** The address of a new `null_resource` that is replaced whenever a release's chart or post-renderer files change. */
export function contentTrigger(scope: Construct, { chart, content }: ReleaseInputs): string {
  const { Resource }: typeof NullResource = require("@cdktf/provider-null/lib/resource");
  const fetched =
    chart instanceof Chart ? undefined : { chart: encodeText(`${chart.url} ${chart.name} ${chart.version}`) };
  return addressOf(new Resource(scope, "Content", { triggers: { content: sha256(content), ...fetched } }));
}

/** Adds triggers to a lifecycle. All become addresses: CDKTF writes a resource there in a form that Terraform refuses. */
export function withReplaceTriggers(
  lifecycle: TerraformResourceLifecycle | undefined,
  added: readonly string[],
): TerraformResourceLifecycle | undefined {
  const triggers = [...(lifecycle?.replaceTriggeredBy ?? []), ...added];
  if (triggers.length === 0) return lifecycle;
  const replaceTriggeredBy = triggers.map((one) => (TerraformElement.isTerraformElement(one) ? addressOf(one) : one));
  return { ...lifecycle, replaceTriggeredBy };
}
