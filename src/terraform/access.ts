import { TerraformResource } from "cdktf";
import { stageAbsentChart } from "./absent";
import { accessChecks, providerOf, referenceTo } from "./access-check";
import { sectionOf, whenFinished } from "./finished";
import { Graph } from "./graph";
import { storageKindFor } from "./providers";
import { isMap, ValueMap, valueAt } from "../core/value";

/** The context key that turns the check off, for a cluster that is gone for good. */
const CONTEXT: string = "cdktf-safe-helm:accessCheck";

// Only the finished JSON shows all that a release waits for: references and overrides too.
const enlist: (release: TerraformResource) => void = whenFinished("check access to the cluster", addChecks);

/**
 * The Helm provider takes any failure to read a release for its absence, and drops it from the state. This has a plan
 * fail first, through a data source for each provider.
 */
export function requireAccess(release: TerraformResource): void {
  if (!isAccessChecked(release)) return;
  stageAbsentChart(release);
  enlist(release);
}

export function isAccessChecked(release: TerraformResource): boolean {
  return String(release.node.tryGetContext(CONTEXT)) !== "false";
}

function addChecks(config: ValueMap, blocks: ReadonlyMap<string, ValueMap>): void {
  const graph = new Graph(config);
  for (const provider of [valueAt(config, ["provider", "helm"])].flat().filter(isMap)) {
    const releases = [...blocks.values()].filter((block) => providerOf(block) === referenceTo(provider));
    if (releases.length === 0) continue;
    const checks = accessChecks(graph, { provider, releases, storage: storageKindFor(provider.helm_driver) });
    for (const { name, local, data } of checks) {
      sectionOf(config, "locals")[name] = local;
      sectionOf(config, "data", "helm_template")[name] = data;
    }
    // The reference keeps the check in a plan with -target, and leaves `depends_on` as the program wrote it.
    const checked = {
      condition: `\${data.helm_template.${checks[0].name}.id != ""}`,
      error_message: "Access to the cluster was not checked.",
    };
    for (const lifecycle of releases.map((release) => sectionOf(release, "lifecycle"))) {
      lifecycle.precondition = [lifecycle.precondition ?? [], checked].flat();
    }
  }
}
