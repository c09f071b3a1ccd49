import { Fields } from "./fields";
import { isBuiltIn, KubeObject } from "./object";
import { covers } from "./restore";
import { at, isMap, Json, JsonPath, keysOf, listAt, mapOf, same } from "../json";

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

/** Stands in for the server: what is declared as it was before keeps the form, and the defaults, that it is stored with. */
export function settled(merged: Json, old: Json, live: Json, path: JsonPath = []): Json {
  if (old !== undefined && same(merged, old) && covers(merged, live, path)) return live;
  if (isMap(merged)) {
    return mapOf(keysOf(merged), (key) => settled(merged[key], at(old, key), at(live, key), [...path, key]));
  }
  if (!Array.isArray(merged)) return merged;
  return merged.map((item, index) => {
    const twinIn = (list: Json): Json =>
      at(item, "name") === undefined
        ? at(list, index)
        : listAt(list).find((one) => at(one, "name") === at(item, "name"));
    return settled(item, twinIn(old), twinIn(live), [...path, index]) ?? item;
  });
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
  // The server orders by the live list, which it edits in place: new items fill the room that deleted ones leave.
  const surviving = live.filter((item) => others.includes(item) || fields.find(next, item) !== undefined);
  const added = next.filter((item) => fields.find(live, item) === undefined);
  const order = [...surviving, ...added].slice(0, live.length);
  const result: Json[] = [];
  for (const item of next) {
    const current = fields.find(live, item);
    while (others.length > 0 && order.indexOf(others[0]) < order.indexOf(current ?? item)) result.push(others.shift());
    result.push(strategic(fields.find(old, item), item, current, fields.item(current), oneOf));
  }
  return [...result, ...others];
}
