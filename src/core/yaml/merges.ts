import { isCollection, MERGE } from "./schema";
import { fail } from "../errors";
import { memo } from "../memo";

/** Helm applies `<<` where it stands, so unlike in the YAML specification it overrides the keys written above it. */
export function applyMerges(value: unknown, name: string, done: Map<object, unknown> = new Map()): unknown {
  if (typeof value === "string") return value.startsWith(MERGE) ? "<<" : value;
  if (!isCollection(value)) return value;
  return memo(done, value, () => {
    if (Array.isArray(value)) return value.map((item) => applyMerges(item, name, done));
    const result: Record<string, unknown> = Object.create(null);
    for (const [key, raw] of Object.entries(value)) {
      const item = applyMerges(raw, name, done);
      if (!key.startsWith(MERGE)) {
        result[key] = item;
        continue;
      }
      for (const source of [item].flat().reverse()) {
        if (!isCollection(source) || Array.isArray(source)) {
          fail(`${name} has a merge key (<<) whose value is not a map`, "point it at a map or a list of maps");
        }
        Object.assign(result, source);
      }
    }
    return result;
  });
}
