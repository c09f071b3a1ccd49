import { setAt } from "./set-path";
import { memo } from "../../core/memo";
import { isMap, keysBeforeList, mapLeaves, newMap, Path, Value, valueAt, ValueMap } from "../../core/value";
import { ResolvedChart } from "../chart/instances";

/** Releases of one chart share the parts of its defaults that they do not override. */
const searched: WeakMap<object, Map<string, Path[]>> = new WeakMap();

/**
 * Values that turn a chart's own boolean or number under a key such as `prometheus.io/scrape` into a string. The API
 * server refuses an annotation of any other type, so such a default breaks the install as soon as it is rendered.
 */
export function annotationFixes(resolved: ResolvedChart, userValues: ValueMap): ValueMap {
  let fixes: Value = newMap();
  mistypedIn(resolved.values, "").forEach((path) => {
    if (valueAt(userValues, path) !== undefined) return;
    if (isCopiedGlobal(path) || schemaForbidsString(resolved, path)) return;
    // A list cannot be overridden in part, so it is restated whole.
    const owner = keysBeforeList(path);
    const fixed = mapLeaves(
      valueAt(resolved.values, owner)!,
      (one, at) => (isMistyped(one, at) ? String(one) : one),
      owner,
    );
    fixes = setAt(fixes, owner, fixed, "chart");
  });
  return fixes;

  function isCopiedGlobal(path: Path): boolean {
    const at = path.indexOf("global");
    return at > 0 && valueAt(resolved.values, path.slice(at)) !== undefined;
  }
}

/** The paths of mistyped annotations in a value that has the key `key`. */
function mistypedIn(value: Value, key: string): Path[] {
  if (!isMap(value) && !Array.isArray(value)) return [];
  const find = (): Path[] =>
    Object.entries(value).flatMap(([name, item]) => {
      const step = Array.isArray(value) ? Number(name) : name;
      return isMistyped(item, [key, step]) ? [[step]] : mistypedIn(item, name).map((path) => [step, ...path]);
    });
  return memo(
    memo(searched, value, () => new Map()),
    key,
    find,
  );
}

function isMistyped(value: Value, path: Path): boolean {
  if (!["boolean", "number", "bigint"].includes(typeof value)) return false;
  return /annotations$/i.test(String(path.at(-2))) && String(path.at(-1)).includes("/");
}

/** A chart whose schema asks for the boolean quotes it in its templates, and would refuse the string. */
function schemaForbidsString(resolved: ResolvedChart, path: Path): boolean {
  return resolved.instances.some((instance) => {
    const schema = instance.chart.files.get("values.schema.json");
    if (!schema || !instance.path.every((key, index) => path[index] === key)) return false;
    const steps = path
      .slice(instance.path.length)
      .flatMap((step) => (typeof step === "number" ? "items" : ["properties", step]));
    const rule = valueAt(parseJson(schema), steps);
    return isMap(rule) && rule.type !== undefined && ![rule.type].flat().includes("string");
  });
}

function parseJson(content: Buffer): Value {
  try {
    return JSON.parse(content.toString());
  } catch {
    return null;
  }
}
