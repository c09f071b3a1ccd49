import { applyChanges, uninstallChanges } from "./changes";
import { Context, crdsIn, note, placed, storedObjects } from "./context";
import { findDrift, pendingDrift, Taint, uninstalled } from "./drift";
import { InputError } from "../../core/errors";
import { currentOf, historyOf, Revision } from "../cluster/history";
import { identityOf, KubeObject } from "../compare/object";
import { RenderError } from "../helm/helm";
import { Inputs, inputsOf, isGenerated } from "../helm/inputs";
import { Method } from "../helm/render";
import { ReleaseRenders, renderRelease } from "../helm/renders";
import { hadSecrets, secretsIn } from "../helm/sensitive";
import { at, Json, JsonMap, listAt, textAt } from "../json";
import { UNKNOWN } from "../mask/conceal";

/** Fills in the context's entry and effects, with what the apply does to a release and what others have done to it. */
export async function previewRelease(context: Context): Promise<void> {
  try {
    await preview(context);
  } catch (error) {
    if (!(error instanceof RenderError || error instanceof InputError)) throw error;
    context.entry.errors.push(error.message);
  }
}

async function preview(context: Context): Promise<void> {
  const { resource, entry, target } = context;
  const { action, before, after } = resource;
  if (action === "forget") return note(context, "it leaves the Terraform state, and stays in the cluster as it is");
  const read = (attributes: Json): Promise<Revision[]> =>
    historyOf(target.api, target.storage, textAt(attributes, "namespace"), textAt(attributes, "name"));
  const oldHistory = before ? await read(before) : [];
  const old = currentOf(oldHistory);
  // No plan has these, but the cluster still holds what was rendered from them.
  for (const name of listAt(resource.block, "set_wo").map((one) => textAt(one, "name"))) {
    context.secrets.add(
      at(old?.content(), "config", ...(name.match(/(\\.|[^.[\]])+/g) ?? []).map((key) => key.replace(/\\(.)/g, "$1"))),
    );
  }
  if (action === "delete" || action === "replace") entry.changes.push(...(await uninstallChanges(context, old)));
  if (!after) return;

  const inputs = action === "none" ? [after] : await inputsOf(resource, context.evaluator);
  const attributes = typeof inputs === "string" ? after : inputs[0];
  const isSame = before?.name === attributes.name && before?.namespace === attributes.namespace;
  const history = isSame ? (action === "replace" ? [] : oldHistory) : await read(attributes);
  const current =
    action === "update" || action === "none" || attributes.upgrade_install ? currentOf(history) : undefined;
  const pending = pendingDrift(context, history, textAt(attributes, "namespace"));
  // A chart's lookups would see the release that is about to be uninstalled, and its guard would refuse the install.
  const isReinstall = action === "replace" && isSame && !isGenerated(attributes);
  const method: Method = isReinstall ? "offline" : pending.length > 0 ? "template" : "dry-run";
  let rendering: Promise<ReleaseRenders> | undefined;
  const rendered = (): Promise<ReleaseRenders> =>
    (rendering ??= renderRelease({
      ...context,
      inputs: inputs as Inputs,
      current,
      method,
      comingCrds: crdsIn(context.earlier),
    }));

  entry.drift.push(...pending, ...(resource.vanished ? [uninstalled(context, false)] : []));
  if (before && action !== "replace") {
    entry.drift.push(
      ...(await findDrift(context, history, taintOf(context, typeof inputs === "string" ? undefined : rendered))),
    );
  }
  if (action === "none") return;
  if (pending.length > 0 || (action === "update" && history[0]?.status === "uninstalled")) {
    entry.errors.push(`Helm will refuse the release while it is ${history[0].status}; see the drift`);
  } else if (action !== "update") {
    checkName(context, attributes, history);
  }
  if (history[0]?.status === "failed") {
    note(context, `revision ${history[0].number} failed, and this deploy tries again`);
  }
  if (typeof inputs === "string") return note(context, `its objects cannot be shown, as ${inputs} is ${UNKNOWN}`);
  await addChanges(context, inputs, rendered(), current, action === "replace" ? old : undefined);
}

async function addChanges(
  context: Context,
  inputs: Inputs,
  rendering: Promise<ReleaseRenders>,
  current?: Revision,
  replaced?: Revision,
): Promise<void> {
  const { entry, secrets, resource } = context;
  secrets.add(secretsIn(inputs[0], resource.change.after_sensitive, resource.block));
  const rendered = await rendering.catch((error) => {
    if (inputs.length === 1 || !(error instanceof RenderError)) throw error;
    return note(
      context,
      `its objects cannot be shown, as the chart fails without what is ${UNKNOWN}: ${error.message}`,
    );
  });
  if (!rendered) return;
  if (rendered.guard?.refusal) entry.errors.push(rendered.guard.refusal);
  if (inputs.length > 1) note(context, `some inputs are ${UNKNOWN}; a template that tests one may turn out otherwise`);

  const gone = new Map(
    [...(await storedObjects(context, replaced))].filter(([identity]) => context.effects.has(identity)),
  );
  const changes = await applyChanges(context, inputs[0], rendered, current, gone);
  const key = (change: (typeof changes)[number]): string =>
    JSON.stringify([change.kind, change.namespace, change.name]);
  const again = new Set(changes.filter(({ action }) => action !== "hook").map(key));
  const earlier = entry.changes.splice(0).filter((change) => change.action === "hook" || !again.has(key(change)));
  entry.changes.push(...earlier, ...changes);
  if (entry.changes.length === 0 && entry.errors.length === 0) note(context, "no object changes");
}

/** Reports an install whose name is taken. */
function checkName(context: Context, attributes: JsonMap, history: Revision[]): void {
  const { plan, resource, entry } = context;
  if (history.length === 0) return;
  const isIt = (other: Json): boolean =>
    at(other, "name") === attributes.name && at(other, "namespace") === attributes.namespace;
  const leaving = plan.resources.find(
    (one) => one.type === resource.type && one.action === "delete" && isIt(one.before),
  );
  const mayReuse = attributes.replace !== false && ["failed", "uninstalled"].includes(history[0].status);
  if (leaving) {
    entry.errors.push(`the same deploy uninstalls this release as ${leaving.address}; set movedFrom to that address`);
  } else if (attributes.upgrade_install) {
    note(context, "the release exists, and is taken over by an upgrade");
  } else if (!mayReuse) {
    entry.errors.push(
      "a release of this name exists and is not in the Terraform state; set adoptExisting, or choose another name",
    );
  }
}

function taintOf(context: Context, rendered: (() => Promise<ReleaseRenders>) | undefined): Taint {
  const { before } = context.resource;
  const hasSecrets = hadSecrets(context.resource);
  return async (object: KubeObject) => {
    if (!hasSecrets) return {};
    const renders = await rendered?.().catch(() => undefined);
    const objects = await placed(context, renders?.objects ?? [], textAt(before, "namespace"));
    const found = renders?.rendersOf(objects.findIndex((one) => identityOf(one) === identityOf(object)));
    // With no render to tell secrets from the rest, all that the release declared counts as one.
    return found?.planned && "secret" in found
      ? { planned: found.planned, secret: found.secret }
      : { planned: object, secret: undefined };
  };
}
