import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { asMap, asText, keysOf } from "../core/tree";
import { isUnknown, ValueMap, valueAt } from "../core/value";
import { subjectOf, Waiter } from "../delivery/wait/waiter";
import { KubeObject } from "../kube/object";
import { expression } from "../terraform/expression";
import { sectionOf, whenFinished } from "../terraform/finished";

// When the provider's own `wait` times out on a create, Terraform taints the Application, and the next apply deletes
// it. So a waiter takes its place. But Applications that were deployed with the provider's `wait` have it in their
// state, and must plan nothing. The cluster tells them apart: a waiter waits for an Application that does not exist yet,
// and annotates it so that it stays in charge. Where it cannot run, the provider waits from the second apply on.

const MARK: string = "cdktf-safe-helm/wait";
/** Without these the provider takes its cluster from the environment or from its Pod, which synth cannot see. */
const NAMES_CLUSTER: string[] = ["host", "config_path", "config_paths"];

const enlist: (waiter: TerraformResource) => void = whenFinished("choose what waits for an Application", choose);

/** The waiter for an Application's `wait`. `fields` holds the value that each must have. */
export function applicationWaiters(
  scope: Construct,
  manifest: TerraformResource,
  { apiVersion, kind, metadata: { name, namespace } }: KubeObject,
  fields: ValueMap,
  timeout: number,
): Waiter[] {
  // A `count` must be known at plan time.
  if (isUnknown(name) || isUnknown(namespace)) return [];
  const expectations = Object.entries(fields).map(([field, value]): ValueMap => {
    const target = { apiVersion, kind, namespace, name, field, timeout };
    if (!field.includes(".helm.")) return { ...target, value, hidden: isUnknown(value) };
    // Values may be secret, and too long for the environment of a program.
    return { ...target, digest: expression((toExpression) => `sha256(tostring(${toExpression(value)}))`) };
  });
  const waiter = new Waiter(scope, "Synced", () => [manifest], expectations, MARK);
  enlist(waiter);
  return [waiter];
}

function choose(config: ValueMap, waiters: ReadonlyMap<string, ValueMap>): void {
  // The runners of a remote backend have no node.
  const isRemote = [["cloud"], ["backend", "remote"]].some((path) => valueAt(config.terraform, path) !== undefined);
  for (const [address, waiter] of waiters) {
    const { block: manifest, provider } = subjectOf(config, waiter);
    const isRepeated = manifest.count !== undefined || manifest.for_each !== undefined;
    waiter.count = 0;
    if (isRemote || isRepeated || !keysOf(provider).some((key) => NAMES_CLUSTER.includes(key))) continue;
    const id = address.split(".")[1];
    const { apiVersion, kind, namespace, name } = asMap(valueAt(waiter, ["triggers_replace", "waitFor", 0]));
    sectionOf(config, "data", "kubernetes_resources")[id] = {
      api_version: apiVersion,
      kind,
      namespace,
      field_selector: `metadata.name=${asText(name)}`,
      ...(manifest.provider ? { provider: manifest.provider } : {}),
    };
    const found = `data.kubernetes_resources.${id}.objects`;
    const isOurs = `alltrue([for one in ${found} : can(one.metadata.annotations["${MARK}"])])`;
    waiter.count = `\${${isOurs} ? 1 : 0}`;
    sectionOf(manifest, "dynamic").wait = { for_each: `\${${isOurs} ? [] : [1]}`, content: manifest.wait };
    delete manifest.wait;
  }
}
