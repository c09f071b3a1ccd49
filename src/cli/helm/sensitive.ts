import { isFromLibrary, parseValues } from "./inputs";
import { at, isMap, Json, JsonMap, leavesOf, listAt, mapLeaves, writeJson } from "../json";
import { Resource } from "../terraform/plan";

const WRAP_AROUND: Record<string, string> = { 9: "1", f: "a", z: "g", F: "A", Z: "G" };

/**
 * A release's attributes, with each sensitive value passed through `replace`. `marks` are the plan's. They cover a
 * whole entry of `values`, so text that stands in the code itself is taken to be no secret.
 */
export function mapSecrets(attributes: JsonMap, marks: Json, block: Json, replace: (secret: Json) => Json): JsonMap {
  const isMarked = (name: string, index: number, ...path: string[]): boolean =>
    at(marks, name) === true ||
    at(marks, name, index) === true ||
    leavesOf(at(marks, name, index, ...path)).includes(true);
  const written = listAt(block, "values").map(String);
  const literal = written.filter((text) => !text.includes("sensitive(")).join("\n");
  const literals = new Set(
    literal.split("\n").map((line) => line.replace(/^\s*(- )*([\w./-]+: |"[^"]*": )?"?|"$/g, "")),
  );
  const values = listAt(attributes, "values").map((text, index) => {
    if (!isMarked("values", index)) return text;
    const isMixed = written.length > 0 && !(written[index] ?? "").includes("sensitive(");
    return writeJson(
      mapLeaves(parseValues(text) ?? {}, (leaf) => (isMixed && literals.has(String(leaf)) ? leaf : replace(leaf))),
    );
  });
  const entries = (name: string, always: boolean = false): Json[] =>
    listAt(attributes, name).map((entry, index) =>
      always || isMarked(name, index, "value")
        ? { ...(entry as JsonMap), value: mapLeaves(at(entry, "value"), replace) }
        : entry,
    );
  const args = listAt(attributes, "postrender", "args").map((arg, index) => {
    const marked = [
      at(marks, "postrender"),
      at(marks, "postrender", "args"),
      at(marks, "postrender", "args", index),
    ].includes(true);
    if (!marked) return arg;
    // The library's runner takes its arguments as JSON.
    return isFromLibrary(attributes) ? writeJson(mapLeaves(parseValues(arg), replace)) : replace(arg);
  });
  return {
    ...attributes,
    values,
    set: entries("set"),
    set_list: entries("set_list"),
    set_sensitive: entries("set_sensitive", true),
    set_wo: entries("set_wo", true),
    postrender: isMap(attributes.postrender) ? { ...attributes.postrender, args } : null,
  };
}

export function secretsIn(attributes: JsonMap | undefined, marks: Json, block: Json): Json[] {
  const found: Json[] = [];
  mapSecrets(attributes ?? {}, marks, block, (secret) => found.push(secret));
  return found.filter((secret) => secret !== null && secret !== "" && typeof secret !== "boolean");
}

/** Whether the deployed release has sensitive values. The state has no trace of write-only ones but their revision. */
export function hadSecrets({ before, change, block }: Resource): boolean {
  const writeOnly = block ? listAt(block, "set_wo").length > 0 : !!before?.set_wo_revision && !isFromLibrary(before);
  return writeOnly || secretsIn(before, change.before_sensitive, block).length > 0;
}

/** Another value of the same shape, so that a chart still accepts it. */
export function alter(secret: Json): Json {
  if (typeof secret === "number" || typeof secret === "bigint") return Number(secret) + 1;
  if (typeof secret !== "string" || /^(true|false|null|)$/.test(secret)) return secret;
  // Digits stay digits, with no new leading zero, and hex stays hex.
  const swapped = secret.replace(
    /[A-Za-z0-9]/g,
    (one) => WRAP_AROUND[one] ?? String.fromCharCode(one.charCodeAt(0) + 1),
  );
  return swapped === secret ? `${secret}x` : swapped;
}
