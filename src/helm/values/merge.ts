import { Deferred, isMap, newMap, Value, ValueMap } from "../../core/value";

/** Helm's merge of two sets of values: maps merge, and anything else, null included, replaces. */
export function mergeValues(lower: ValueMap, higher: ValueMap): ValueMap {
  const merged = newMap(lower);
  for (const [key, value] of Object.entries(higher)) {
    const below = merged[key];
    merged[key] = isMap(below) && isMap(value) ? mergeValues(below, value) : value;
  }
  return merged;
}

/**
 * Adds values on top of a stack of layers. A token may turn out to be a map, so where one meets a map or another token
 * the merge is left to the provider, by starting a new layer.
 */
export function addLayer(layers: readonly ValueMap[], higher: ValueMap): ValueMap[] {
  const top = layers.at(-1);
  if (top === undefined || meetsToken(top, higher)) return [...layers, higher];
  return [...layers.slice(0, -1), mergeValues(top, higher)];
}

function meetsToken(lower: Value | undefined, higher: Value): boolean {
  if (isMap(lower) && isMap(higher)) return Object.keys(higher).some((key) => meetsToken(lower[key], higher[key]));
  return mayBeMap(lower) && mayBeMap(higher);
}

function mayBeMap(value: Value | undefined): boolean {
  return isMap(value) || (value instanceof Deferred && typeof value.token !== "number" && !Array.isArray(value.token));
}

/** All layers as one tree, for checks at synth. A map that the provider will merge with a token counts as unknown. */
export function flattenLayers(layers: readonly ValueMap[]): ValueMap {
  return layers.reduce(flatten, newMap());
}

function flatten(lower: ValueMap, higher: ValueMap): ValueMap {
  const merged = newMap(lower);
  for (const [key, value] of Object.entries(higher)) {
    const below = merged[key];
    if (isMap(below) && isMap(value)) merged[key] = flatten(below, value);
    else if (!(isMap(value) && mayBeMap(below))) merged[key] = value;
  }
  return merged;
}
