import { fail } from "../../core/errors";
import { Deferred, isMap, showPath, Value, ValueMap } from "../../core/value";

/** A struct without its null fields. A mistyped field is refused, since ignoring it could widen a patch's target. */
export function checkFields(value: Value, prop: string, fields: readonly string[]): ValueMap {
  if (!isMap(value)) fail(`${prop} is not a map`, `pass one with ${fields.join(", ")}`);
  const stranger = Object.keys(value).find((key) => !fields.includes(key));
  if (stranger !== undefined) fail(`${showPath(prop, [stranger])} is not a known field`, `use ${fields.join(", ")}`);
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null));
}

export function checkList<T>(value: Value, prop: string, check: (item: Value, prop: string) => T): T[] {
  if (!Array.isArray(value)) fail(`${prop} is not a list with known items`, "pass a list; its items may hold tokens");
  return value.map((item, index) => check(item, `${prop}[${index}]`));
}

/** A map of strings and tokens. */
export function checkTexts(value: Value, prop: string): ValueMap {
  if (!isMap(value)) fail(`${prop} is not a map`, "pass keys and strings");
  for (const [key, item] of Object.entries(value)) {
    if (typeof item !== "string" && !(item instanceof Deferred)) {
      fail(`${showPath(prop, [key])} is not a string`, "pass it as one");
    }
  }
  return value;
}
