import { sourcePaths } from "./application";
import { isWithin, pointerOf } from "./ownership";
import { KubeObject, textOf } from "../objects/object";
import { Path, showPath, ValueMap, valueAt } from "../values/value";

/**
 * Fields that another manager may have left on the live object, and that would defeat the props. Both deliveries fail
 * while one is there. They do not remove it, since that manager may still count on it.
 */
export interface Leftovers {
  readonly fields: { readonly path: Path; readonly message: string }[];
  /** A list of finalizers that must not cascade. The message ends in a command, with `KEPT` for the list to keep. */
  readonly finalizers?: { readonly path: Path; readonly message: string };
}

export const KEPT: string = "<finalizers>";

/** For an object that holds an Application at `root`: itself, or a set's template. */
export function leftoversOf(object: KubeObject, root: Path, cascadeDelete: boolean, managed: Path[]): Leftovers {
  const [name, namespace] = [textOf(object.metadata.name), textOf(object.metadata.namespace)];
  const subject = `${object.kind} ${namespace}/${name}`;
  // Terraform does not wrap an indented line, so the command can be copied.
  const command = (type: string, patch: unknown): string =>
    `\n\n  kubectl patch ${object.kind.toLowerCase()}s.argoproj.io ${name} --namespace ${namespace} ` +
    `--type ${type} --patch '${JSON.stringify(patch)}'\n`;

  const fields = rivalsOf(valueAt(object, [...root, "spec"]) as ValueMap)
    .map(([path, effect]): [Path, string] => [[...root, "spec", ...path], effect])
    .filter(([path]) => valueAt(object, path) === undefined && !managed.some((outer) => isWithin(path, outer)))
    .map(([path, effect]) => ({
      path,
      message:
        `${subject} still has ${showPath("", path)} from another manager, and Argo CD ${effect}; ` +
        `copy what you need into the props, then remove it and apply again:` +
        command("json", [{ op: "remove", path: pointerOf(path) }]),
    }));
  if (cascadeDelete) return { fields };

  const path = [...root, "metadata", "finalizers"];
  const patch = path.reduceRight<unknown>((inner, step) => ({ [step]: inner }), KEPT);
  const message =
    `${subject} still has a cascade finalizer from another manager, so deleting it would delete its workloads; ` +
    `set cascadeDelete, or remove the finalizer and apply again:${command("merge", patch).replace(`"${KEPT}"`, KEPT)}`;
  return { fields, finalizers: { path, message } };
}

function rivalsOf(spec: ValueMap): [Path, string][] {
  const byName = valueAt(spec, ["destination", "name"]) !== undefined;
  return [
    ...sourcePaths(spec).map((source): [Path, string] => [[...source, "helm", "valuesObject"], "prefers it to values"]),
    [["sources"], "prefers it to a single source"],
    [["destination", byName ? "server" : "name"], "refuses a destination with both a server and a name"],
  ];
}
