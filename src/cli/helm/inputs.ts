import { at, isMap, Json, JsonMap, leavesOf, listAt, mapLeaves, readYaml, textAt, writeJson } from "../json";
import { Evaluator } from "../terraform/evaluate";
import { Resource } from "../terraform/plan";
import { fill, PLACEHOLDERS } from "../terraform/scope";

const CHART: string[] = ["chart", "repository", "version"];
const RENDERED: string[] = ["name", "namespace", "values", "set", "set_list", "set_sensitive", "postrender"];
const WRAP_AROUND: Record<string, string> = { 9: "1", f: "a", z: "g", F: "A", Z: "G" };

/** A release's planned attributes. There is one set for each placeholder if any is unknown, and else only one. */
export type Inputs = readonly JsonMap[];

/** Whether the library made this release. Users seldom set both of these by themselves. */
export function isFromLibrary(attributes: Json): boolean {
  return at(attributes, "set_wo_revision") === 1 && at(attributes, "reset_values") === true;
}

export function isGenerated(attributes: Json): boolean {
  return textAt(attributes, "chart").startsWith("./safe-helm/generated/");
}

/** The inputs, or the name of an attribute that is too unknown to render with. */
export async function inputsOf(resource: Resource, evaluator: Evaluator): Promise<Inputs | string> {
  const { after, block, change } = resource;
  const isUnknown = (...path: (string | number)[]): boolean =>
    leavesOf(at(change, "after_unknown", ...path)).includes(true);
  const chart = CHART.find((name) => isUnknown(name) && (name !== "version" || at(block, name)));
  if (chart) return chart;
  const unknown = RENDERED.filter((name) => isUnknown(name));
  const writeOnly = writeOnlyOf(resource);
  if (unknown.length === 0 && writeOnly.length === 0) return [after!];

  const inputs = PLACEHOLDERS.map((placeholder): JsonMap => ({
    ...after,
    set_wo: writeOnly.map((name) => ({ name, value: placeholder })),
  }));
  for (const name of unknown) {
    const [planned, written] = [at(after, name), at(block, name)];
    const tree =
      Array.isArray(planned) && Array.isArray(written)
        ? written.map((one, index) => (isUnknown(name, index) ? one : null))
        : written;
    const evaluated = tree === undefined ? undefined : await evaluator.evaluate(tree);
    for (const [index, placeholder] of PLACEHOLDERS.entries()) {
      const result = evaluated?.[index] ?? fill(planned, at(change, "after_unknown", name), placeholder);
      const value = Array.isArray(result) ? result.map((one, place) => one ?? at(planned, place)) : result;
      if (!isUsable(name, value)) return name;
      inputs[index][name] = value;
    }
  }
  return inputs;
}

/** The names in `set_wo`, if this apply sends them. No plan holds their values. */
function writeOnlyOf({ action, before, after, block }: Resource): string[] {
  const sent = Number(after?.set_wo_revision ?? 0) > (action === "update" ? Number(before?.set_wo_revision ?? 0) : 0);
  return sent ? listAt(block, "set_wo").map((one) => textAt(one, "name")) : [];
}

function isUsable(name: string, value: Json): boolean {
  if (name === "name" || name === "namespace") return typeof value === "string";
  if (name === "postrender") return Array.isArray(at(value, "args") ?? []) && isMap(value);
  const fits = (item: Json): boolean => (name === "values" ? isMap(parseValues(item) ?? {}) : isMap(item));
  return Array.isArray(value) && value.every(fits);
}

/** Text that is not YAML comes back as it is. */
function parseValues(text: Json): Json {
  try {
    return readYaml(String(text ?? ""), "values")[0];
  } catch {
    return text;
  }
}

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
