import { FieldPath } from "../../kube/field-path";
import { nameOf, namespaceOf } from "../../kube/metadata";
import { groupKindOf, KubeObject } from "../../kube/object";

/** Some objects. What is left out matches any. */
export interface Selector {
  /** With or without its group. */
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
}

/** How a release with a drift policy is judged. Synth writes these for the programs and the commands. */
export interface DriftRules {
  /** Whether drift is mended, and not only reported. */
  readonly repair: boolean;
  /** The empty path is the whole object. */
  readonly ignore: readonly (Selector & { readonly paths: readonly FieldPath[] })[];
  readonly recreate: readonly Selector[];
}

export function ignoredPaths(rules: DriftRules | undefined, object: KubeObject): FieldPath[] {
  return rules?.ignore.flatMap((rule) => (selects(rule, object) ? rule.paths : [])) ?? [];
}

export function isIgnored(rules: DriftRules | undefined, object: KubeObject): boolean {
  return ignoredPaths(rules, object).some((path) => path.length === 0);
}

export function mayRecreate(rules: DriftRules | undefined, object: KubeObject): boolean {
  return rules?.recreate.some((rule) => selects(rule, object)) ?? false;
}

function selects({ kind, name, namespace }: Selector, object: KubeObject): boolean {
  return (
    [undefined, object.kind, groupKindOf(object)].includes(kind) &&
    [undefined, nameOf(object)].includes(name) &&
    [undefined, namespaceOf(object)].includes(namespace)
  );
}
