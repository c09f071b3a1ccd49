import { Context, storedObjects } from "./context";
import { kubectl, redeploy, undoEdit } from "./steps";
import { currentOf, Revision } from "../cluster/history";
import { declaredIn } from "../compare/declared";
import { annotationOf, essence, identityOf, KubeObject } from "../compare/object";
import { restore, Restored } from "../compare/restore";
import { at, same, textAt } from "../json";
import { conceal, Renders } from "../mask/conceal";
import { describe, nameFor } from "../report/describe";
import { Drift } from "../report/model";

/** Tells which of an object's fields come from secrets. It may have to render the release, so it is asked late. */
export type Taint = (object: KubeObject) => Promise<Renders>;

export function pendingDrift(context: Context, history: Revision[], namespace: string): Drift[] {
  const [last] = history;
  if (!last?.status.startsWith("pending")) return [];
  const args = ["--namespace", namespace, "delete", context.target.storage, last.record];
  const deploy = context.resource.action === "none" ? redeploy(context) : { text: "deploy" };
  return [
    {
      type: "pending",
      description: `is stuck in ${last.status} at revision ${last.number}, and no deploy can change it`,
      objects: [],
      fix: [kubectl(context, "make sure that no deploy is running, and forget that revision", args), deploy],
    },
  ];
}

/** What was done to a release and its objects outside Terraform. */
export async function findDrift(context: Context, history: Revision[], taint: Taint): Promise<Drift[]> {
  const current = currentOf(history);
  if (history[0]?.status === "uninstalled") return [uninstalled(context, true)];
  if (!current) return [];
  const stored = await storedObjects(context, current);
  // An upgrade that failed halfway has written some of its objects, which is no hand edit.
  const attempted = history[0] === current ? undefined : await storedObjects(context, history[0]);
  const objects = [...stored].map(async ([identity, object]): Promise<Drift[]> => {
    const live = await context.target.api.get(object);
    if (!live) {
      if (attempted?.has(identity) === false || isShortLived(object)) return [];
      return [
        {
          type: "deleted",
          description: "was deleted",
          objects: [nameFor(object, context.secrets)],
          fix: [redeploy(context)],
        },
      ];
    }
    context.secrets.addDataOf([live]);
    const holder = annotationOf(live, "meta.helm.sh/release-name");
    if (holder && holder !== at(current.content(), "name") && annotationOf(live, "cdktf-safe-helm/owner")) return [];
    const restored = await undone(context, declaredIn(current.content(), object, live), live);
    const other = attempted?.get(identity);
    if (!restored || (other && !(await undone(context, declaredIn(history[0].content(), other, live), live)))) {
      return [];
    }
    const renders = await taint(object);
    const [shown] = conceal(essence(restored.object), undefined, renders, context.secrets);
    const fix = await undoEdit(context, live, restored, shown);
    return [
      {
        type: "edited",
        description: "was edited",
        objects: [describe(restored.object, live, renders, context.secrets)],
        fix,
      },
    ];
  });
  return [...(await manualDrift(context, history, current, taint)), ...(await Promise.all(objects)).flat()];
}

export function uninstalled(context: Context, keptHistory: boolean): Drift {
  const { name, namespace } = context.resource.before ?? {};
  const args = [
    "--namespace",
    String(namespace),
    "delete",
    context.target.storage,
    `--selector=owner=helm,name=${name}`,
  ];
  const fix = keptHistory ? [kubectl(context, "delete its history", args), { text: "deploy" }] : [redeploy(context)];
  return { type: "uninstalled", description: "was uninstalled outside Terraform", objects: [], fix };
}

/** The object without its hand edits, or nothing if it has none. */
async function undone({ target }: Context, declared: KubeObject, live: KubeObject): Promise<Restored | undefined> {
  const restored = restore(essence(declared), live);
  if (same(essence(restored.object), essence(live))) return undefined;
  // The server fills in defaults, prunes unknown fields and runs its webhooks, so only it can say what really differs.
  const object = (await target.api.dryRun(restored.object, live)).object ?? restored.object;
  return same(essence(object), essence(live)) ? undefined : { ...restored, object };
}

async function manualDrift(context: Context, history: Revision[], current: Revision, taint: Taint): Promise<Drift[]> {
  if (!current.manual || context.resource.change.importing) return [];
  const ours = history.find(({ manual, status }) => !manual && status === "superseded");
  const [was, is] = await Promise.all([storedObjects(context, ours), storedObjects(context, ours && current)]);
  const differing = [...new Map([...was, ...is]).values()].filter(
    (one) => !same(was.get(identityOf(one)), is.get(identityOf(one))),
  );
  const objects = differing.map(async (object) =>
    describe(was.get(identityOf(object)), is.get(identityOf(object)), await taint(object), context.secrets),
  );
  const rollback = /^Rollback to (\d+)/.exec(textAt(current.content(), "info", "description"))?.[1];
  const what = rollback ? `rolled back to revision ${rollback}` : "upgraded";
  return [
    {
      type: rollback ? "rolled-back" : "upgraded",
      description: `was ${what} outside Terraform, as revision ${current.number}`,
      objects: await Promise.all(objects),
      fix: [redeploy(context)],
    },
  ];
}

/** Kubernetes deletes such a Job by itself. */
function isShortLived(object: KubeObject): boolean {
  return object.kind === "Job" && at(object, "spec", "ttlSecondsAfterFinished") !== undefined;
}
