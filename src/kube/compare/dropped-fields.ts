import { childOf, Field, leavesOf } from "../../core/tree";
import { isMap, Path } from "../../core/value";

/** Written, but never read back. */
const WRITE_ONLY: string[] = ["status", "stringData"];

/** The fields of `sent` that the API server left out of what it `stored`, which it does to those it does not know. */
export function droppedFields(sent: Field, stored: Field, path: Path = []): Path[] {
  // The server also leaves out a known field that is false, zero or empty.
  if (stored === undefined) return leavesOf(sent).some(Boolean) ? [path] : [];
  if (Array.isArray(sent) && Array.isArray(stored)) {
    // Admission may have added items, and then positions say nothing.
    if (sent.length !== stored.length) return [];
    return sent.flatMap((item, index) => droppedFields(item, stored[index], [...path, index]));
  }
  if (!isMap(sent) || !isMap(stored)) return [];
  return Object.keys(sent)
    .filter((key) => path.length > 0 || !WRITE_ONLY.includes(key))
    .flatMap((key) => droppedFields(sent[key], childOf(stored, key), [...path, key]));
}
