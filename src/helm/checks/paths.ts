import { Path } from "../../core/value";

/** Whether `path` is `prefix`, or lies inside it. */
export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((step, index) => path[index] === step);
}
