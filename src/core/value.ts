import { shareAcrossCopies } from "./copies";
import { hasTokens } from "./tokens";

/** A token that stands for a whole value. Only Terraform knows its type. */
export class Deferred {
  constructor(readonly token: unknown) {}
}
shareAcrossCopies(Deferred, "Deferred");

/** Marks `HelmValue.UNSET`. The symbol is registered, so that every installed copy of the library knows it. */
export const UNSET_MARK: symbol = Symbol.for("cdktf-safe-helm/HelmValue.UNSET");

/** Checked data: JSON, exact 64-bit integers and tokens. A string may have tokens inside its text. */
export type Value = null | boolean | number | bigint | string | Deferred | Value[] | ValueMap;

export interface ValueMap {
  [key: string]: Value;
}

/** Map keys and list indexes, from the root of a tree. */
export type Path = readonly (string | number)[];

export function isMap(value: unknown): value is ValueMap {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Deferred);
}

/** A map without a prototype, so that keys such as `constructor` and `__proto__` are only data. */
export function newMap(...sources: (ValueMap | undefined)[]): ValueMap {
  return Object.assign(Object.create(null), ...sources);
}

/** Whether this value, or part of its text, is known only to Terraform. */
export function isUnknown(value: Value | undefined): boolean {
  return value instanceof Deferred || (typeof value === "string" && hasTokens(value));
}

export function valueAt(root: Value | undefined, path: Path): Value | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === "number") value = Array.isArray(value) ? value[step] : undefined;
    else value = isMap(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}

/** Whether `path` is `outer`, or lies inside it. */
export function isWithin(path: Path, outer: Path): boolean {
  return outer.every((step, index) => step === path[index]);
}

/** A path up to its first list index. Helm replaces a list whole, so this is as deep as a merge reaches. */
export function keysBeforeList(path: Path): Path {
  const firstIndex = path.findIndex((step) => typeof step === "number");
  return firstIndex < 0 ? path : path.slice(0, firstIndex);
}

/** Calls `visit` for everything in a tree that is neither a map nor a list. */
export function forEachLeaf(value: Value, visit: (leaf: Value, path: Path) => void, path: Path = []): void {
  if (Array.isArray(value)) value.forEach((item, index) => forEachLeaf(item, visit, [...path, index]));
  else if (isMap(value)) for (const key of Object.keys(value)) forEachLeaf(value[key], visit, [...path, key]);
  else visit(value, path);
}

/** A copy of a tree, with each leaf replaced. */
export function mapLeaves(value: Value, replace: (leaf: Value, path: Path) => Value, path: Path = []): Value {
  if (Array.isArray(value)) return value.map((item, index) => mapLeaves(item, replace, [...path, index]));
  if (!isMap(value)) return replace(value, path);
  const copy = newMap();
  for (const key of Object.keys(value)) copy[key] = mapLeaves(value[key], replace, [...path, key]);
  return copy;
}

/** A path as a message shows it: `values.podAnnotations["a.io/b"]`. */
export function showPath(prop: string, path: Path): string {
  return path.reduce<string>((shown, step) => {
    if (typeof step === "number") return `${shown}[${step}]`;
    if (!/^[A-Za-z_][\w-]*$/.test(step)) return `${shown}[${JSON.stringify(step)}]`;
    return shown ? `${shown}.${step}` : step;
  }, prop);
}
