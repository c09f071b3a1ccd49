import { coalesce } from "./coalesce";
import { mergeValues } from "./merge";
import { setAt } from "./set-path";
import { memo } from "../../core/memo";
import { isMap, keysBeforeList, newMap, Path, showPath, Value, valueAt, ValueMap } from "../../core/value";
import { ResolvedChart } from "../chart/instances";
import { checkSchemas } from "../checks/schema-check";

/** Releases of one chart share the parts of its defaults that they do not override. */
const searched: WeakMap<object, Map<string, Path[]>> = new WeakMap();

/**
 * Values that turn a chart's own boolean or number under a key such as `prometheus.io/scrape` into a string. The API
 * server refuses an annotation of any other type, so such a default breaks the install as soon as it is rendered.
 */
export function annotationFixes(resolved: ResolvedChart, userValues: ValueMap): ValueMap {
  const mistyped = mistypedIn(resolved.values, "").filter(
    (path) => valueAt(userValues, path) === undefined && !isCopiedGlobal(path),
  );
  if (mistyped.length === 0) return newMap();
  // A chart whose schema asks for the boolean quotes it in its templates, and would refuse the string.
  const faultsBefore = new Set(schemaFaults(resolved));
  const fitsSchemas = (paths: Path[]): boolean => {
    const values = coalesce(resolved.instances[0], mergeValues(asStrings(resolved.values, paths), userValues));
    return schemaFaults({ ...resolved, values }).every((fault) => faultsBefore.has(fault));
  };
  return asStrings(resolved.values, fitsSchemas(mistyped) ? mistyped : mistyped.filter((path) => fitsSchemas([path])));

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

function asStrings(values: ValueMap, paths: readonly Path[]): ValueMap {
  return paths.reduce<ValueMap>((fixes, path) => {
    // A list cannot be overridden in part, so it is restated whole.
    const owner = keysBeforeList(path);
    const restated = setAt(fixes, owner, valueAt(fixes, owner) ?? valueAt(values, owner)!, "chart");
    return setAt(restated, path, String(valueAt(values, path)), "chart") as ValueMap;
  }, newMap());
}

function schemaFaults(resolved: ResolvedChart): string[] {
  const { faults, disputed, gaps } = checkSchemas(resolved);
  return [...faults, ...disputed, ...gaps].map(({ path }) => showPath("", path));
}
