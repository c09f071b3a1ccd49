import { childOf, equal, Field, keysOf } from "../../core/tree";
import { isMap, Path } from "../../core/value";

export interface PatchOperation {
  readonly op: "add" | "replace" | "remove";
  readonly path: Path;
  readonly value?: Field;
}

/** The JSON patch that turns one value into another. */
export function jsonPatch(from: Field, to: Field, path: Path = []): PatchOperation[] {
  if (equal(from, to)) return [];
  // Removing a whole map of labels would take along those that are not shown.
  const target = to ?? (isMap(from) && path.length === 2 && path[0] === "metadata" ? {} : to);
  if (target === undefined) return [{ op: "remove", path }];
  if (from === undefined) return [{ op: "add", path, value: target }];
  if (isMap(from) && isMap(target)) {
    return keysOf(from, target).flatMap((key) => jsonPatch(childOf(from, key), childOf(target, key), [...path, key]));
  }
  if (Array.isArray(from) && Array.isArray(target)) {
    if (from.length === target.length) {
      return from.flatMap((item, index) => jsonPatch(item, target[index], [...path, index]));
    }
    const stays = from.map((item) => target.some((other) => equal(item, other)));
    if (
      equal(
        from.filter((_, index) => stays[index]),
        target,
      )
    ) {
      return stays
        .flatMap((kept, index): PatchOperation[] => (kept ? [] : [{ op: "remove", path: [...path, index] }]))
        .reverse();
    }
  }
  return [{ op: "replace", path, value: target }];
}

/** A path as a JSON pointer. */
export function toPointer(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** A pointer cannot tell an index from a key of digits, so those are taken for indexes. */
export function fromPointer(pointer: string): Path {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~")));
}
