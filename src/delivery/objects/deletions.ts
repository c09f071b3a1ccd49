import { TerraformResource } from "cdktf";
import { ValueMap } from "../../core/value";
import { expectAbsent, stageAbsentChart } from "../../terraform/absent";
import { sectionOf, whenFinished } from "../../terraform/finished";

const EXPLANATION: string = "(LEFT BEHIND: it left the code, but was not deleted; the release's notes list any others)";

const enlist: (release: TerraformResource) => void = whenFinished("check that objects were deleted", addChecks);

/**
 * Helm reports success when the API server refuses to delete an object that has left a release. The chart's
 * `_dropped.tpl` lists such objects in the release's notes, and this has Terraform act on them.
 */
export function verifyDeletions(release: TerraformResource): void {
  stageAbsentChart(release);
  enlist(release);
}

function addChecks(config: ValueMap, releases: ReadonlyMap<string, ValueMap>): void {
  for (const [address, { provider }] of releases) {
    const name = `left_behind__${address.split(".")[1]}`;
    const listed = (list: string): string => `try(yamldecode(${address}.metadata.notes).${list}, [])`;
    const deployed = `timeadd("1970-01-01T00:00:00Z", format("%ds", ${address}.metadata.last_deployed))`;
    // Only the apply that upgrades asks, since a failing data source would stop every plan, and a destroy too. Inside
    // a check block it would only warn, but no plan would ever be empty.
    const justDeployed = `try(timecmp(${deployed}, plantimestamp()) >= 0, false)`;
    const deletes = `length(${listed("deleting")}) > 0`;
    sectionOf(config, "data", "helm_template")[name] = {
      ...expectAbsent(listed("deleting"), `${deletes} && ${justDeployed}`),
      name: "left-behind",
      // The error is Helm's, about ownership, and quotes the namespace. The condition keeps that text out of plans.
      namespace: `\${${deletes} ? "${EXPLANATION}" : "default"}`,
      ...(provider ? { provider } : {}),
    };
    const names = `join(", ", [for one in ${listed("leftBehind")} : "\${one.kind} \${join("/", compact([one.namespace, one.name]))}"])`;
    const message =
      `The last upgrade of \${${address}.name} found objects that left the code earlier and were not deleted: ` +
      `\${${names}}. Delete them, or declare them again. The next upgrade looks again.`;
    sectionOf(config, "check")[name] = {
      assert: [{ condition: `\${length(${listed("leftBehind")}) == 0}`, error_message: message }],
    };
  }
}
