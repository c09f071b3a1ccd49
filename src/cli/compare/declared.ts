import { asStored, KubeObject, nameOf, namespaceOf, withMetadata } from "./object";
import { at, isMap, Json, JsonPath, listAt, mapAt, put } from "../json";

/**
 * What the code declared of an object in a stored release. The library's chart for objects copies the fields that
 * others wrote into its manifest, so there it is the release's values that tell.
 */
export function declaredIn(release: Json, stored: KubeObject, live: KubeObject): KubeObject {
  if (at(release, "chart", "metadata", "name") !== "safe-helm-objects") return stored;
  const isIt = (one: KubeObject): boolean =>
    one.apiVersion === stored.apiVersion &&
    one.kind === stored.kind &&
    nameOf(one) === nameOf(stored) &&
    (!namespaceOf(stored) || (namespaceOf(one) || at(release, "namespace")) === namespaceOf(stored));
  const declared = Object.values(mapAt(release, "config", "objects"))
    .filter(isMap)
    .find(isIt);
  if (!declared) return stored;
  const object = withMetadata(asStored(declared), { namespace: at(stored, "metadata", "namespace") });
  // Whatever an Argo CD object's externallyManaged fields hold is right.
  const managed = listAt(release, "config", "argo", "externallyManaged").map((pointer) => pathOf(String(pointer)));
  return managed.reduce<Json>((result, path) => put(result, path, at(live, ...path)), object) as KubeObject;
}

function pathOf(pointer: string): JsonPath {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~")));
}
