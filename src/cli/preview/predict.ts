import { Context, crdsIn, note } from "./context";
import { showPath } from "../../core/value";
import { DryRun } from "../cluster/api";
import { droppedFields } from "../compare/dropped";
import { patched, settled } from "../compare/merge";
import { definedType, isCrd, KubeObject, nameOf, namespaceOf, ownerOf, typeOf } from "../compare/object";
import { at, leavesOf, same, textAt } from "../json";
import { Resource } from "../terraform/plan";
import { PLACEHOLDERS } from "../terraform/scope";

/** How Helm writes an object that exists. */
export type Write = "patch" | "adopt" | "force";

export const NO_DRY_RUN: string =
  "these credentials may not make dry runs of writes, so defaults and admission rules are not taken into account";

export interface Prediction {
  readonly context: Context;
  /** All that the release writes. */
  readonly objects: readonly KubeObject[];
  /** Whether an object depends on something that is known only after apply. */
  readonly isUnknown: boolean;
}

export function isForbidden({ status, message }: DryRun): boolean {
  return status === 403 && / cannot (create|update) resource /.test(message);
}

/** What the cluster will hold once Helm has written `next` over `live`. `old` is from the release's last manifest. */
export async function predictUpdate(
  prediction: Prediction,
  old: KubeObject,
  next: KubeObject,
  live: KubeObject,
  write: Write,
): Promise<KubeObject> {
  const merged = patched(old, next, live, write !== "patch");
  if (write !== "force" && same(merged, live)) return live;
  const stored = await dryRun(prediction, write === "force" ? next : merged, live);
  return stored ?? (settled(merged, old, live) as KubeObject);
}

/**
 * Reports whatever the cluster would have against a new object. While the objects of a replaced release still hold their
 * ports and addresses, only its namespace and its kind can be checked.
 */
export async function checkCreate(prediction: Prediction, next: KubeObject, replacing: boolean): Promise<void> {
  if (!replacing) return void (await dryRun(prediction, next));
  if (canDryRun(prediction, next)) checkPlace(prediction, next, await prediction.context.target.api.dryRun(next));
}

/** Reports an object that is in Helm's way, as it belongs to no release or to another. */
export function checkOwner({ context }: Prediction, next: KubeObject, live: KubeObject): void {
  if (ownerOf(live) === ownerOf(next)) return;
  const what = `${next.kind} ${nameOf(next)} already exists and belongs to`;
  const isChanging = context.plan.resources.some(
    ({ before, action }) => action !== "none" && `${before?.namespace}/${before?.name}` === ownerOf(live),
  );
  if (isChanging) {
    note(context, `${what} the release ${ownerOf(live)}; the deploy fails unless that release deletes it first`);
  } else {
    const owner = ownerOf(live) === "/" ? "no release" : `the release ${ownerOf(live)}`;
    context.entry.errors.push(`${what} ${owner}, so Helm will refuse it; delete it, or give this one another name`);
  }
}

function canDryRun({ context, objects, isUnknown }: Prediction, object: KubeObject, live?: KubeObject): boolean {
  // Today's schema would prune or refuse the fields that come with tomorrow's.
  const crds = [...crdsIn(context.earlier), ...crdsIn(context.effects), ...(live ? [] : objects.filter(isCrd))];
  return !isUnknown && !crds.some((crd) => definedType(crd) === typeOf(object));
}

async function dryRun(prediction: Prediction, object: KubeObject, live?: KubeObject): Promise<KubeObject | undefined> {
  if (!canDryRun(prediction, object, live)) return undefined;
  const { context } = prediction;
  const answer = await context.target.api.dryRun(object, live);
  const what = `${object.kind} ${nameOf(object)}`;
  if (answer.object) {
    const dropped = droppedFields(object, answer.object).map((path) => showPath("", path));
    if (dropped.length > 0) {
      note(context, `the cluster will drop ${dropped.join(", ")} from ${what}; check the spelling`);
    }
    return answer.object;
  }
  if (isForbidden(answer)) {
    note(context, NO_DRY_RUN);
  } else if (answer.status === 422 || (answer.status === 400 && !answer.message.includes("admission webhook"))) {
    context.entry.errors.push(`the cluster will refuse ${what}: ${answer.message}`);
  } else if (answer.status === 404 && !live) {
    checkPlace(prediction, object, answer);
  } else if (answer.status !== 409) {
    note(context, `the cluster does not accept ${what} at present: ${answer.message}`);
  }
  return undefined;
}

/** Reports a missing namespace or kind. It is an error, unless an earlier step whose effects are unseen may create it. */
function checkPlace({ context, objects }: Prediction, object: KubeObject, { status, message }: DryRun): void {
  const { plan, resource, entry } = context;
  const isNamespace = message.startsWith("namespaces ");
  if (status !== 404 || (isNamespace && namespaceIsComing(context, objects, namespaceOf(object)))) return;
  const missing = isNamespace
    ? `the namespace ${namespaceOf(object)}`
    : `the kind ${object.kind} of ${object.apiVersion}`;
  const text = `${missing} does not exist, and nothing before this release seems to create it`;
  // An operator may install its own CRDs, but a release's namespaces are among its objects.
  const mayCreate = (other: Resource): boolean =>
    other.action !== "none" && plan.precedes(other, resource) && !(isNamespace && other.type === "helm_release");
  if (plan.resources.some(mayCreate)) note(context, text);
  else if (!entry.errors.includes(text)) entry.errors.push(text);
}

function namespaceIsComing(
  { plan, resource, earlier }: Context,
  objects: readonly KubeObject[],
  name: string,
): boolean {
  const creates = plan.resources.some(
    (other) =>
      (other.after?.create_namespace &&
        other.after.namespace === name &&
        (other === resource || plan.precedes(other, resource))) ||
      (other.type.startsWith("kubernetes_namespace") && leavesOf(at(other.after, "metadata")).includes(name)),
  );
  const isIt = (object?: KubeObject): boolean => textAt(object, "kind") === "Namespace" && nameOf(object) === name;
  return creates || name.includes(PLACEHOLDERS[0]) || [...objects, ...earlier.values()].some(isIt);
}
