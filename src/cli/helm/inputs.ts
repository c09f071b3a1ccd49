import { at, isMap, Json, JsonMap, leavesOf, listAt, readYaml, textAt } from "../json";
import { Evaluator } from "../terraform/evaluate";
import { Resource } from "../terraform/plan";
import { fill, PLACEHOLDERS } from "../terraform/scope";

const CHART: string[] = ["chart", "repository", "version"];
const RENDERED: string[] = ["name", "namespace", "values", "set", "set_list", "set_sensitive", "postrender"];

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
export function parseValues(text: Json): Json {
  try {
    return readYaml(String(text ?? ""), "values")[0];
  } catch {
    return text;
  }
}
