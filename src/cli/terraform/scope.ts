import { at, isMap, Json, JsonMap, JsonPath, keysOf, listAt, mapAt, mapOf, put } from "../json";

/**
 * Two stand-ins for whatever is known only after apply. Everything is worked out with each of them, and a result that
 * differs depends on the unknown. Both are valid as a name, a label and a YAML scalar.
 */
export const PLACEHOLDERS: readonly string[] = ["known-after-apply", "not-known-until-applied"];

const TRAVERSAL: RegExp = /(?<![\w.-])[a-z][\w-]*(?:\.[\w-]+|\[(?:\d+|"[^"\\]*")\])+/gi;

/** Everything in a template that looks like a reference. A false match only adds a name that nothing uses. */
export function traversalsIn(template: string): JsonPath[] {
  return (template.match(TRAVERSAL) ?? []).map((traversal) =>
    [...traversal.matchAll(/"([^"]*)"|[\w-]+/g)].map(
      ([step, key]) => key ?? (/^\d+$/.test(step) ? Number(step) : step),
    ),
  );
}

/** The values that a plan has for what the traversals refer to, by their first name, with a placeholder for unknowns. */
export function scopeOf(plan: Json, traversals: readonly JsonPath[], placeholder: string): JsonMap {
  const variables = mapAt(plan, "variables");
  let scope: Json = {
    var: mapOf(keysOf(variables), (name) => at(variables, name, "value")),
    path: { module: ".", root: "." },
  };
  const instances = [
    ...listAt(plan, "prior_state", "values", "root_module", "resources").filter((one) => at(one, "mode") === "data"),
    ...listAt(plan, "resource_changes").filter((one) => !at(one, "module_address") && at(one, "change", "after")),
  ];
  for (const instance of instances) {
    const steps = [at(instance, "mode") === "data" ? "data" : undefined, at(instance, "type"), at(instance, "name")];
    const root = steps.filter(Boolean) as JsonPath;
    const used = traversals.filter((traversal) => root.every((step, index) => traversal[index] === step));
    if (used.length === 0) continue;
    const index = at(instance, "index") as string | number | undefined;
    const prefix = index === undefined ? root : [...root, index];
    const unknown = at(instance, "change", "after_unknown");
    let value = fill(at(instance, "values") ?? at(instance, "change", "after"), unknown, placeholder);
    // An unknown has no shape, so it is given the one that the template expects.
    for (const path of used.map((traversal) => traversal.slice(prefix.length))) {
      if (path.some((_, depth) => at(unknown, ...path.slice(0, depth)) === true)) value = put(value, path, placeholder);
    }
    scope = put(scope, prefix, value);
  }
  // A plan does not hold the outputs of modules.
  for (const traversal of traversals.filter(([root]) => root === "module")) scope = put(scope, traversal, placeholder);
  return scope as JsonMap;
}

/** A planned value, with `placeholder` wherever `marks` is true. */
export function fill(value: Json, marks: Json, placeholder: string): Json {
  if (marks === true) return placeholder;
  if (Array.isArray(marks) && Array.isArray(value)) {
    return value.map((item, index) => fill(item, marks[index], placeholder));
  }
  if (!isMap(marks) || !isMap(value)) return value;
  return mapOf(keysOf(value, marks), (key) => fill(at(value, key), at(marks, key), placeholder));
}
