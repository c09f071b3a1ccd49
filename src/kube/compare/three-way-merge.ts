import { covers } from "./covers";
import { ManagedFields } from "./managed-fields";
import { asList, childOf, equal, Field, keysOf, mapOf } from "../../core/tree";
import { isMap, Path, Value } from "../../core/value";
import { twinIn } from "../field-path";
import { toObject } from "../manifest";
import { isBuiltIn } from "../metadata";
import { KubeObject } from "../object";

// Kubernetes drops the keys that a patch of these leaves out, since only one of them may be set.
const ONE_OF: string[] = ["strategy", "volumes"];

/**
 * What Helm's patch makes of a `live` object when its manifest goes from `old` to `next`. For a custom resource Helm
 * does not look at the live object, unless it is adopting it in an install (`threeWay`).
 */
export function afterHelmPatch(old: KubeObject, next: KubeObject, live: KubeObject, threeWay: boolean): KubeObject {
  const merged = isBuiltIn(next)
    ? strategicMerge(old, next, live, ManagedFields.of(live), false)
    : mergePatch(old, next, live, threeWay);
  return toObject(merged);
}

/** Stands in for a dry run: what is declared as it was before keeps the form and the defaults that it is stored with. */
export function keepStoredForm(merged: Field, old: Field, live: Field, path: Path = []): Field {
  if (old !== undefined && equal(merged, old) && covers(merged, live, path)) return live;
  if (isMap(merged)) {
    return mapOf(keysOf(merged), (key) =>
      keepStoredForm(merged[key], childOf(old, key), childOf(live, key), [...path, key]),
    );
  }
  if (!Array.isArray(merged)) return merged;
  return merged.map(
    (item, index) =>
      keepStoredForm(item, twinIn(old, item, index), twinIn(live, item, index), [...path, index]) ?? item,
  );
}

function mergePatch(old: Field, next: Field, live: Field, threeWay: boolean): Field {
  if (next === undefined) return old === undefined ? live : undefined;
  if (!threeWay && equal(old, next)) return live;
  if (!isMap(next)) return next ?? undefined;
  return mapOf(keysOf(live, next), (key) =>
    mergePatch(childOf(old, key), childOf(next, key), childOf(live, key), threeWay),
  );
}

function strategicMerge(old: Field, next: Field, live: Field, fields: ManagedFields, oneOf: boolean): Field {
  if (next === undefined) return old === undefined ? live : undefined;
  if (Array.isArray(next) && Array.isArray(live) && fields.isMerged) {
    return mergeList(asList(old), next, live, fields, oneOf);
  }
  if (!isMap(next)) return next ?? undefined;
  const merged = mapOf(keysOf(live, next), (key) =>
    strategicMerge(childOf(old, key), childOf(next, key), childOf(live, key), fields.field(key), ONE_OF.includes(key)),
  );
  return oneOf && !equal(merged, live) ? mapOf(keysOf(next), (key) => childOf(merged, key)) : merged;
}

/** The manifest's items in its order. Those that others added keep their place among them. */
function mergeList(old: Value[], next: Value[], live: Value[], fields: ManagedFields, oneOf: boolean): Value[] {
  const declared = new Set([...old, ...next].map((item) => fields.find(live, item)));
  const others = live.filter((item) => !declared.has(item));
  // The server orders by the live list, which it edits in place: new items fill the room that deleted ones leave.
  const surviving = live.filter((item) => others.includes(item) || fields.find(next, item) !== undefined);
  const added = next.filter((item) => fields.find(live, item) === undefined);
  const order = [...surviving, ...added].slice(0, live.length);
  const result: Value[] = [];
  for (const item of next) {
    const current = fields.find(live, item);
    while (others.length > 0 && order.indexOf(others[0]) < order.indexOf(current ?? item)) result.push(others.shift()!);
    result.push(strategicMerge(fields.find(old, item), item, current, fields.item(current), oneOf) ?? null);
  }
  return [...result, ...others];
}
