import { Fields } from "./fields";
import { isBuiltIn, KubeObject } from "./object";
import { at, isMap, Json, keysOf, listAt, mapOf, same } from "../json";

// Kubernetes drops the keys that a patch of these leaves out, since only one of them may be set.
const ONE_OF: string[] = ["strategy", "volumes"];

/**
 * What Helm's patch makes of a `live` object when its manifest goes from `old` to `next`. For a custom resource Helm
 * does not look at the live object, unless it is adopting it in an install (`threeWay`).
 */
export function patched(old: KubeObject, next: KubeObject, live: KubeObject, threeWay: boolean): KubeObject {
  const merged = isBuiltIn(next)
    ? strategic(old, next, live, Fields.of(live), false)
    : mergePatch(old, next, live, threeWay);
  return merged as KubeObject;
}

function mergePatch(old: Json, next: Json, live: Json, threeWay: boolean): Json {
  if (next === undefined) return old === undefined ? live : undefined;
  if (!threeWay && same(old, next)) return live;
  if (!isMap(next)) return next ?? undefined;
  return mapOf(keysOf(live, next), (key) => mergePatch(at(old, key), at(next, key), at(live, key), threeWay));
}

function strategic(old: Json, next: Json, live: Json, fields: Fields, oneOf: boolean): Json {
  if (next === undefined) return old === undefined ? live : undefined;
  if (Array.isArray(next) && Array.isArray(live) && fields.isMerged) {
    return mergeList(listAt(old), next, live, fields, oneOf);
  }
  if (!isMap(next)) return next ?? undefined;
  const merged = mapOf(keysOf(live, next), (key) =>
    strategic(at(old, key), at(next, key), at(live, key), fields.field(key), ONE_OF.includes(key)),
  );
  return oneOf && !same(merged, live) ? mapOf(keysOf(next), (key) => at(merged, key)) : merged;
}

/** The manifest's items in its order. Those that others added keep their place among them. */
function mergeList(old: Json[], next: Json[], live: Json[], fields: Fields, oneOf: boolean): Json[] {
  const declared = new Set([...old, ...next].map((item) => fields.find(live, item)));
  const others = live.filter((item) => !declared.has(item));
  const result: Json[] = [];
  for (const item of next) {
    const current = fields.find(live, item);
    while (others.length > 0 && live.indexOf(others[0]) < live.indexOf(current)) result.push(others.shift());
    result.push(strategic(fields.find(old, item), item, current, fields.item(current), oneOf));
  }
  return [...result, ...others];
}
