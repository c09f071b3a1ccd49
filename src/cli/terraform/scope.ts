import { PlanJson } from "./formats";
import { asMap, childOf, Field, keysOf, mapOf, withValueAt } from "../../core/tree";
import { isMap, isWithin, Path, ValueMap, valueAt } from "../../core/value";

const TRAVERSAL: RegExp = /(?<![\w.-])[a-z][\w-]*(?:\.[\w-]+|\[(?:\d+|"[^"\\]*")\])+/gi;

/** Everything in a template that looks like a reference. A false match only adds a name that nothing uses. */
export function traversalsIn(template: string): Path[] {
  return (template.match(TRAVERSAL) ?? []).map((traversal) =>
    [...traversal.matchAll(/"([^"]*)"|[\w-]+/g)].map(
      ([step, key]) => key ?? (/^\d+$/.test(step) ? Number(step) : step),
    ),
  );
}

export function variablesOf({ variables }: PlanJson): ValueMap {
  return mapOf([...variables.keys()], (name) => variables.get(name)?.value);
}

/** The values that a plan has for what the traversals refer to, by their first name, with a placeholder for unknowns. */
export function scopeOf(plan: PlanJson, traversals: readonly Path[], placeholder: string): ValueMap {
  let scope: Field = { var: variablesOf(plan), path: { module: ".", root: "." } };
  const instances = [
    ...plan.prior_state.values.root_module.resources
      .filter(({ mode }) => mode === "data")
      .map((one) => ({ ...one, unknown: undefined })),
    ...plan.resource_changes
      .filter(({ module_address, change }) => !module_address && change.after)
      .map((one) => ({ ...one, values: one.change.after, unknown: one.change.after_unknown })),
  ];
  for (const { mode, type, name, index, values, unknown } of instances) {
    const root = mode === "data" ? [mode, type, name] : [type, name];
    const used = traversals.filter((traversal) => isWithin(traversal, root));
    if (used.length === 0) continue;
    const prefix = index === undefined ? root : [...root, index];
    let value = fill(values, unknown, placeholder);
    // An unknown has no shape, so it is given the one that the template expects.
    for (const path of used.map((traversal) => traversal.slice(prefix.length))) {
      if (path.some((_, depth) => valueAt(unknown, path.slice(0, depth)) === true)) {
        value = withValueAt(value, path, placeholder);
      }
    }
    scope = withValueAt(scope, prefix, value);
  }
  // A plan does not hold the outputs of modules.
  for (const traversal of traversals.filter(([root]) => root === "module")) {
    scope = withValueAt(scope, traversal, placeholder);
  }
  return asMap(scope);
}

/** A planned value, with `placeholder` wherever `marks` is true. */
export function fill(value: Field, marks: Field, placeholder: string): Field {
  if (marks === true) return placeholder;
  if (Array.isArray(marks) && Array.isArray(value)) {
    return value.map((item, index) => fill(item, marks[index], placeholder) ?? null);
  }
  if (!isMap(marks) || !isMap(value)) return value;
  return mapOf(keysOf(value, marks), (key) => fill(childOf(value, key), childOf(marks, key), placeholder));
}
