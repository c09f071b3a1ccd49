import { Context, note, placed, storedObjects } from "./context";
import { checkCreate, checkOwner, Prediction, predictUpdate, Write } from "./predict";
import { Revision } from "../cluster/history";
import { annotationOf, essence, identityOf, isCrd, isKept, KubeObject, ownerOf, stamped } from "../compare/object";
import { hooksOf } from "../helm/render";
import { ReleaseRenders } from "../helm/renders";
import { hadSecrets } from "../helm/sensitive";
import { JsonMap, same, textAt } from "../json";
import { describe, nameFor } from "../report/describe";
import { ObjectChange } from "../report/model";

/** What uninstalling a revision does. */
export async function uninstallChanges(context: Context, current: Revision | undefined): Promise<ObjectChange[]> {
  const stored = [...(await storedObjects(context, current)).values()];
  // An uninstall reads the resource policy from its manifest, and an upgrade from the cluster.
  const changes = await Promise.all(
    stored.map(async (old) => removal(context, old, await liveOf(context, old), isKept(old))),
  );
  const hooks = context.resource.before?.disable_webhooks ? [] : hooksOf(current?.content());
  const running = hooks.filter((hook) => eventsOf(hook, "delete"));
  return [
    ...changes.flat(),
    ...running.map((hook): ObjectChange => ({
      action: "hook",
      ...nameFor(hook, context.secrets),
      note: eventsOf(hook, "delete"),
    })),
  ];
}

/** What installing a release does, or upgrading it from `current`. `gone` is what a replaced release has deleted. */
export async function applyChanges(
  context: Context,
  attributes: JsonMap,
  rendered: ReleaseRenders,
  current: Revision | undefined,
  gone: Map<string, KubeObject>,
): Promise<ObjectChange[]> {
  const { secrets, effects, resource } = context;
  const [name, namespace] = [textAt(attributes, "name"), textAt(attributes, "namespace")];
  const stored = await storedObjects(context, current);
  const objects = await placed(context, rendered.objects, namespace, rendered.crds);
  const lives = await Promise.all(objects.map((object) => liveOf(context, object)));
  secrets.addDataOf([...objects, ...lives, ...rendered.hooks]);
  // The upgrade by which a create adopts a release takes neither of these settings.
  const mayAdopt = attributes.take_ownership && (resource.action === "update" || !current);
  const forced = attributes.force_update && resource.action === "update";
  // Without lookups a chart cannot copy the live fields that it keeps through a replace.
  const write: Write = forced
    ? rendered.method === "offline"
      ? "adopt"
      : "force"
    : !current && mayAdopt
      ? "adopt"
      : "patch";

  const folder = await Promise.all(rendered.crds.map(async (crd) => ((await liveOf(context, crd)) ? [] : [crd])));
  folder.flat().forEach((crd) => effects.set(identityOf(crd), crd));
  const identities = objects.map(identityOf);
  const written = objects.map(async (object, index): Promise<ObjectChange[]> => {
    // Helm patches an object that a manifest has twice from its first mention to its last.
    if (identities.includes(identities[index], index + 1)) return [];
    const first = stamped(objects[identities.indexOf(identities[index])], name, namespace);
    const [identity, next, live, renders] = [
      identityOf(object),
      stamped(object, name, namespace),
      lives[index],
      rendered.rendersOf(index),
    ];
    const prediction: Prediction = {
      context,
      objects,
      isUnknown: "unknown" in renders && !same(renders.unknown, renders.planned),
    };
    if (!live) {
      await checkCreate(prediction, next, gone.size > 0);
      effects.set(identity, next);
      return [
        { action: gone.has(identity) ? "replace" : "add", ...describe(gone.get(identity), next, renders, secrets) },
      ];
    }
    if (!stored.has(identity) && !mayAdopt) checkOwner(prediction, next, live);
    const after = await predictUpdate(prediction, stored.get(identity) ?? first, next, live, write);
    const adopted =
      stored.has(identity) || ownerOf(live) === ownerOf(next) ? undefined : "it exists, and the release takes it over";
    if (same(essence(live), essence(after)) && !adopted) return [];
    effects.set(identity, after);
    return [
      {
        action: "change",
        ...describe(live, after, renders, secrets),
        note: adopted,
        guard: verdictOn(object, rendered),
      },
    ];
  });
  const staying = new Set(identities);
  const removed = [...stored.values()]
    .filter((old) => !staying.has(identityOf(old)))
    .map((old) => liveOf(context, old).then((live) => removal(context, old, live, isKept(live))));
  return [
    ...folder.flat().map((crd): ObjectChange => ({ action: "add", ...describe(undefined, crd, {}, secrets) })),
    ...(await Promise.all([...written, ...removed])).flat(),
    ...(attributes.disable_webhooks ? [] : hookChanges(context, rendered, current)),
  ];
}

/** An object as this release will find it. */
async function liveOf({ target, earlier, effects }: Context, object: KubeObject): Promise<KubeObject | undefined> {
  const known = [effects, earlier].find((one) => one.has(identityOf(object)));
  return known ? known.get(identityOf(object)) : target.api.get(object);
}

function removal(context: Context, old: KubeObject, live: KubeObject | undefined, kept: boolean): ObjectChange[] {
  const { resource, secrets } = context;
  if (!live) return [];
  if (kept) {
    return [{ action: "keep", ...nameFor(old, secrets), note: "it leaves the release, and stays in the cluster" }];
  }
  context.effects.set(identityOf(old), undefined);
  if (isCrd(old)) {
    return [{ action: "remove", ...nameFor(old, secrets), note: "every object of its kind is deleted with it" }];
  }
  if (!hadSecrets(resource)) {
    return [{ action: "remove", ...describe(old, undefined, {}, secrets) }];
  }
  // With no template left to render, nothing can tell which of its fields came from a secret.
  note(context, "the content of removed objects is left out, as the release has sensitive values");
  return [{ action: "remove", ...nameFor(old, secrets) }];
}

function hookChanges({ secrets }: Context, rendered: ReleaseRenders, current: Revision | undefined): ObjectChange[] {
  const stored = hooksOf(current?.content());
  secrets.addDataOf(stored);
  return rendered.hooks.flatMap((hook, index): ObjectChange[] => {
    const events = eventsOf(hook, current ? "upgrade" : "install");
    const old = stored.find((one) => identityOf(one) === identityOf(hook));
    const renders = rendered.rendersOf(rendered.objects.length + index);
    return events ? [{ action: "hook", ...describe(old, hook, renders, secrets), note: events }] : [];
  });
}

function eventsOf(hook: KubeObject, occasion: string): string {
  const events = annotationOf(hook, "helm.sh/hook")
    .split(",")
    .map((event) => event.trim());
  return events.filter((event) => event.endsWith(`-${occasion}`)).join(", ");
}

function verdictOn(object: KubeObject, { guard }: ReleaseRenders): ObjectChange["guard"] {
  if (!guard || !isCrd(object)) return undefined;
  if (!guard.refusal) return "passed";
  // The guard stops at the first CRD that it refuses.
  return guard.refusal.includes(` ${textAt(object, "metadata", "name")} `) ? "refused" : undefined;
}
