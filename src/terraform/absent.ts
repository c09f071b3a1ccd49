import { IConstruct } from "constructs";
import { stagedPath, stageFile } from "./staging";
import { assetFolder } from "../core/assets";
import { ValueMap } from "../core/value";

/**
 * The arguments of a `helm_template` data source that fails if one of some objects exists, or cannot be read. It asks
 * only while `when` is true. Both are Terraform expressions. The Helm provider has no other way to read the cluster:
 * `lookup` finds nothing in a data source.
 */
export function expectAbsent(objects: string, when: string): ValueMap {
  return {
    chart: stagedPath("absent"),
    values: [`\${jsonencode({objects = ${objects}})}`],
    validate: `\${${when}}`,
    disable_openapi_validation: true,
  };
}

/** Stages the chart that `expectAbsent` needs. */
export function stageAbsentChart(scope: IConstruct): void {
  for (const [path, content] of assetFolder("absent")) stageFile(scope, `absent/${path}`, () => content);
}
