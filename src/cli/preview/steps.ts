import { Context } from "./context";
import { essence, isBuiltIn, KubeObject, nameOf, namespaceOf } from "../compare/object";
import { Operation, operations, Restored } from "../compare/restore";
import { isFromLibrary } from "../helm/inputs";
import { at, Json, same, textAt, writeJson } from "../json";
import { Step } from "../report/model";

/** The step that upgrades the release, which puts back all that Helm can. */
export function redeploy({ resource }: Context): Step {
  if (resource.action !== "none") return { text: "deploy; the planned change puts it right" };
  const path = textAt(resource.block, "//", "metadata", "path").replace(/\/Default$/, "");
  if (!isFromLibrary(resource.before)) {
    return { text: `change the description of ${path || resource.address}, and deploy` };
  }
  // A CRD's release stands at the top of the stack, apart from the construct whose chart has the CRD.
  const isOfCrd = at(resource.before, "metadata", "chart") === "safe-helm-crd";
  return { text: `change the redeployKey of ${isOfCrd ? "the CrdAwareRelease that has this CRD" : path}, and deploy` };
}

/** A command for a POSIX shell, aimed at the release's cluster as far as flags can do that. */
export function kubectl({ target }: Context, text: string, args: string[]): Step {
  const quote = (arg: string): string => (/^[\w./:=@-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", `'\\''`)}'`);
  return {
    text: target.kubectlFlags.length > 0 ? text : `${text}, with kubectl pointed at ${target.server}`,
    command: ["kubectl", ...target.kubectlFlags, ...args].map(quote).join(" "),
  };
}

/** How to undo a hand edit. `shown` is the restored object as it may be printed. */
export async function undoEdit(context: Context, live: KubeObject, restored: Restored, shown: Json): Promise<Step[]> {
  const attributes = context.resource.after;
  const helmRestores = isBuiltIn(live) || attributes?.force_update || context.resource.action === "replace";
  if (helmRestores && !restored.dropped) return [redeploy(context)];

  const all = operations(essence(live), essence(restored.object));
  const printable = all.filter(({ op, path, value }) => op === "remove" || same(at(shown, ...path), value));
  const args = [
    ...(namespaceOf(live) ? ["--namespace", namespaceOf(live)] : []),
    ...["patch", await context.target.api.resourceName(live), nameOf(live), "--type=json"],
  ];
  const patch = kubectl(context, "undo the edit, which Helm leaves alone", [
    ...args,
    "--patch",
    patchOf(printable, live),
  ]);
  if (printable.length === all.length) return [patch];
  const rest = helmRestores
    ? redeploy(context)
    : {
        text: "set forceUpdate on the release for one deploy; this also drops what controllers added to its objects, finalizers included",
      };
  return printable.length > 0 ? [patch, rest] : [rest];
}

function patchOf(steps: Operation[], live: KubeObject): string {
  const pointer = ({ path }: Operation): string =>
    path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
  // A map of labels that looks absent may hold Helm's own, which an `add` of the whole map would drop.
  const split = steps.flatMap((step) =>
    step.op === "add" && at(live, ...step.path) !== undefined ? operations({}, step.value, step.path) : [step],
  );
  return writeJson(split.map((step) => ({ op: step.op, path: pointer(step), value: step.value })));
}
