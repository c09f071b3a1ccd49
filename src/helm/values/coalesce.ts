import { Deferred, isMap, newMap, ValueMap } from "../../core/value";

/** A chart's defaults and its subcharts', each under the key that its values have in the parent's. */
export interface DefaultsTree {
  readonly name: string;
  readonly defaults: ValueMap;
  readonly children: readonly DefaultsTree[];
}

/** Puts a chart's defaults under `values`, as Helm does before it renders. A null removes a default. */
export function coalesce(chart: DefaultsTree, values: ValueMap, keepNulls: boolean = false): ValueMap {
  const result = fillTable(values, chart.defaults, keepNulls);
  for (const child of chart.children) {
    // A null that is meant for a subchart has to outlive its parent's defaults.
    const [given, inherited] = [values[child.name], chart.defaults[child.name]];
    const own = isMap(given) && isMap(inherited) ? fillTable(given, inherited, true) : (result[child.name] ?? newMap());
    if (isMap(own)) result[child.name] = coalesce(child, withGlobals(own, result), keepNulls);
  }
  return result;
}

/** A copy of `table` with what it lacks taken from `defaults`. */
export function fillTable(table: ValueMap, defaults: ValueMap, keepNulls: boolean): ValueMap {
  const result = newMap(table);
  for (const key of Object.keys(defaults)) {
    const [given, fallback] = [result[key], defaults[key]];
    if (given === undefined) result[key] = fallback;
    else if (given === null && !keepNulls) delete result[key];
    else if (isMap(given) && isMap(fallback)) result[key] = fillTable(given, fallback, keepNulls);
  }
  return result;
}

function withGlobals(child: ValueMap, parent: ValueMap): ValueMap {
  const [own, inherited] = [child.global ?? newMap(), parent.global ?? newMap()];
  if (inherited instanceof Deferred) return newMap(child, { global: inherited });
  if (!isMap(own) || !isMap(inherited)) return child;
  const global = newMap(own);
  for (const [key, value] of Object.entries(inherited)) {
    const existing = global[key];
    if (isMap(existing) && isMap(value)) global[key] = fillTable(value, existing, true);
    else if (existing === undefined || isMap(existing) === isMap(value)) global[key] = value;
  }
  return newMap(child, { global });
}
