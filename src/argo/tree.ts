import { fail } from "../core/errors";
import { normalizeMap } from "../core/normalize";
import { hasTokens } from "../core/tokens";
import { Deferred, isMap, newMap, Value, ValueMap } from "../core/value";

/** Fields that mean something even when they are empty. */
const SWITCHES: string[] = ["automated", "managedNamespaceMetadata", "retry", "plugin", "array", "map"];

/** Checked data without empty lists and maps. Argo CD drops those whenever it saves an object, which would be a diff. */
export function fieldsOf(input: object, prop: string): ValueMap {
  return compact(normalizeMap(input, prop)) as ValueMap;
}

function compact(value: Value): Value {
  if (Array.isArray(value)) return value.map(compact);
  if (!isMap(value)) return value;
  const kept = newMap();
  for (const [key, raw] of Object.entries(value)) {
    const item = compact(raw);
    const isEmpty = (Array.isArray(item) || isMap(item)) && Object.keys(item).length === 0;
    if (item !== null && (!isEmpty || SWITCHES.includes(key))) kept[key] = item;
  }
  return kept;
}

/** Merges an `overrides` prop into a tree, as a JSON merge patch. */
export function withOverrides(tree: ValueMap, overrides: object | undefined, prop: string): ValueMap {
  return mergePatch(tree, normalizeMap(overrides, prop));
}

function mergePatch(tree: Value | undefined, changes: ValueMap): ValueMap {
  const patched = newMap(isMap(tree) ? tree : undefined);
  for (const [key, change] of Object.entries(changes)) {
    if (change === null) delete patched[key];
    else patched[key] = isMap(change) ? mergePatch(patched[key], change) : change;
  }
  return patched;
}

/** The maps in a list. A token has none that can be checked. */
export function mapsIn(list: Value | undefined): ValueMap[] {
  return Array.isArray(list) ? list.filter(isMap) : [];
}

export function requireText(value: unknown, prop: string, what: string): void {
  if (!(value instanceof Deferred) && (typeof value !== "string" || value === "")) {
    fail(`${prop} is missing or not a string`, `pass ${what}`);
  }
}

export function checkRepoUrl(url: string, prop: string): string {
  requireText(url, prop, "the repository's URL");
  if (/^[a-z+]+:\/\/[^/@]*:[^/@]*@/i.test(url)) {
    fail(
      `${prop} holds a password, which plans and Argo CD would show`,
      "put the credentials in an Argo CD repository Secret",
    );
  }
  return url;
}

/** Whether a value is text that neither Terraform nor an ApplicationSet will change, and so can be checked. */
export function isLiteral(value: unknown): value is string {
  return typeof value === "string" && !hasTokens(value) && !value.includes("{{");
}
