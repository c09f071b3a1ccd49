import { groupKind, groupKindOf, KubeObject } from "./object";
import { flag, listOf, struct, text } from "../core/shapes";

const CRD_SPEC = struct({
  group: text,
  names: struct({ kind: text }),
  scope: text,
  versions: listOf(struct({ name: text, served: flag })),
});

/** The kind that a CRD adds to a cluster. */
export interface DefinedKind {
  readonly groupKind: string;
  readonly namespaced: boolean;
  /** What it adds to a template's `.Capabilities.APIVersions`. */
  readonly apiVersions: readonly string[];
}

export function kindDefinedBy(crd: KubeObject): DefinedKind {
  const { group, names, scope, versions } = CRD_SPEC.parse(crd.spec);
  const served = versions.filter((version) => version.served).map(({ name }) => `${group}/${name}`);
  return {
    groupKind: groupKind(group, names.kind),
    namespaced: scope !== "Cluster",
    apiVersions: served.flatMap((version) => [version, `${version}/${names.kind}`]),
  };
}

export function definitionOf(object: KubeObject, kinds: readonly DefinedKind[]): DefinedKind | undefined {
  return kinds.find((kind) => kind.groupKind === groupKindOf(object));
}
