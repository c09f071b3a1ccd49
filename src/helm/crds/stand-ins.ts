import { maskTokens } from "../../core/tokens";
import { Deferred, isMap, isUnknown, mapLeaves, Path, Value, ValueMap, valueAt } from "../../core/value";

/** Two different values that read as true, and one that reads as false. */
export type StandIn = "first" | "second" | "empty";

/** Whether a value is kept from `helm template`: Terraform supplies it, or it is a secret. */
export function isHidden(value: Value, path: Path, sensitive: ValueMap): boolean {
  // A boolean may switch a subchart, and is no secret worth hiding from a local process.
  return isUnknown(value) || (value !== null && typeof value !== "boolean" && valueAt(sensitive, path) !== undefined);
}

/** Values in which every token and secret is replaced by something of the type of its chart default. */
export function withStandIns(
  values: ValueMap,
  sensitive: ValueMap,
  defaults: ValueMap,
  pick: (path: Path) => StandIn,
): ValueMap {
  const replaced = mapLeaves(values, (value, path) => {
    if (!isHidden(value, path, sensitive)) return value;
    const kind = pick(path);
    if (typeof value === "string") return isUnknown(value) ? standInText(value, kind) : standIn("", kind);
    const token = value instanceof Deferred ? value.token : value;
    return standIn(typeof token === "number" ? 0 : Array.isArray(token) ? [] : valueAt(defaults, path), kind);
  });
  return maskKeys(replaced, pick([])) as ValueMap;
}

export function standInText(text: string, kind: StandIn): string {
  return maskTokens(text, kind === "first" ? "first" : "second");
}

function standIn(like: Value | undefined, kind: StandIn): Value {
  if (typeof like === "boolean") return kind === "first";
  if (typeof like === "number") return { first: 1, second: 2, empty: 0 }[kind];
  if (Array.isArray(like)) return kind === "second" ? [kind] : [];
  if (isMap(like)) return kind === "second" ? { [kind]: kind } : {};
  return kind === "empty" ? "" : kind;
}

function maskKeys(value: Value, kind: StandIn): Value {
  if (Array.isArray(value)) return value.map((item) => maskKeys(item, kind));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [standInText(key, kind), maskKeys(item, kind)]));
}
