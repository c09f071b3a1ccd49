import { connectionsOf, providersOf } from "./cluster/connections";
import { openTarget, Target } from "./cluster/target";
import { Helm } from "./helm/helm";
import { isGenerated } from "./helm/inputs";
import { secretsIn } from "./helm/sensitive";
import { at, isMap, Json, keysOf, mapAt, textAt } from "./json";
import { show } from "./mask/conceal";
import { Secrets } from "./mask/secrets";
import { Options } from "./options";
import { Effects } from "./preview/context";
import { previewManifest } from "./preview/manifest";
import { previewRelease } from "./preview/release";
import { Progress } from "./progress";
import { Entry, Report, reportOf } from "./report/model";
import { Evaluator } from "./terraform/evaluate";
import { Plan, Resource } from "./terraform/plan";
import { PLACEHOLDERS } from "./terraform/scope";
import { findStack } from "./terraform/stack";
import { Terraform } from "./terraform/terraform";
import { Workspace } from "./workspace";
import { memo } from "../core/memo";

const RELEASE_ACTIONS = { create: "install", update: "upgrade", delete: "uninstall" } as const;

interface Preview {
  readonly entry: Entry;
  readonly effects: Effects;
}

/** Plans a stack, and compares each of its releases with the cluster. */
export async function diff(
  options: Options,
  workspace: Workspace,
  secrets: Secrets,
  progress: Progress,
): Promise<Report> {
  const stack = findStack(options.stack, options.output);
  secrets.add(givenSecrets(stack.config, options));
  const terraform = await Terraform.find(stack, workspace);
  const helm = await Helm.find(workspace, stack.folder);
  progress.show(`Planning ${stack.name}`);
  const plan = new Plan(
    await (options.plan ? terraform.savedPlan(options.plan) : terraform.plan(options.planArgs)),
    stack.config,
  );
  secrets.add(plannedSecrets(plan));

  progress.show("Connecting");
  const releases = plan.resources.filter(({ type }) => type === "helm_release");
  const providers = await providersOf(releases, terraform);
  const keys = [...new Set(providers)];
  const connections = await connectionsOf(keys, options, terraform, plan);
  const targets = await Promise.all(connections.map((one) => openTarget(one, workspace, secrets, stack.folder)));
  const targetOf = (resource: Resource): Target | undefined =>
    targets[keys.indexOf(providers[releases.indexOf(resource)])];

  const shown = [...releases, ...plan.resources.filter(({ type }) => type === "kubernetes_manifest")];
  const evaluator = new Evaluator(terraform, plan.json);
  const previews = new Map<Resource, Promise<Preview>>();
  let done = 0;
  const preview = (resource: Resource): Promise<Preview> =>
    memo(previews, resource, async () => {
      const [target, own, effects] = [targetOf(resource), new Secrets(secrets), new Map()];
      if (!target) return { entry: previewManifest(resource, own, effects), effects };
      const isNear = (other: Resource): boolean => (targetOf(other) ?? target).server === target.server;
      const upstream = shown.filter(
        (other) => other.action !== "none" && plan.precedes(other, resource) && isNear(other),
      );
      // Of two that write one object, the later has more before it, and so has the last word.
      const ranks = new Map(upstream.map((one) => [one, upstream.filter((other) => plan.precedes(other, one)).length]));
      upstream.sort((a, b) => ranks.get(a)! - ranks.get(b)!);
      const earlier = new Map((await Promise.all(upstream.map(preview))).flatMap((one) => [...one.effects]));
      const entry = emptyEntry(resource, target);
      await previewRelease({ plan, resource, helm, evaluator, target, secrets: own, earlier, effects, entry });
      progress.show(`Compared ${++done} of ${releases.length} releases`);
      return { entry: masked(entry, own), effects };
    });
  progress.show(`Comparing ${releases.length} releases`);
  const entries = (await Promise.all(shown.map(preview))).map(({ entry }, index) => {
    const { movedFrom } = shown[index];
    return movedFrom ? { ...entry, notes: [`it was at ${movedFrom}`, ...entry.notes] } : entry;
  });
  const isBookkeeping = (entry: Entry, index: number): boolean =>
    isProbe(shown[index]) && entry.drift.length + entry.errors.length === 0;
  const others = [
    ...plan.resources.filter((one) => !shown.includes(one) && (one.action !== "none" || one.movedFrom)),
    ...shown.filter((one, index) => one.action !== "none" && isBookkeeping(entries[index], index)),
  ].map(({ address, action }) => ({ address, action: action === "none" ? "move" : action }));
  return reportOf(
    stack.name,
    entries.filter((entry, index) => !isBookkeeping(entry, index)),
    [...others, ...outputChanges(plan)],
  );
}

function emptyEntry({ address, action, before, after }: Resource, target: Target): Entry {
  const [namespace, name] = ["namespace", "name"].map((key) => textAt(after ?? before, key) || PLACEHOLDERS[0]);
  return {
    address,
    title: `Release ${namespace}/${name}`,
    action: action === "create" || action === "update" || action === "delete" ? RELEASE_ACTIONS[action] : action,
    cluster: target.server,
    changes: [],
    drift: [],
    notes: [],
    errors: [],
  };
}

/** Messages quote Helm and the API server, which quote values. */
function masked(entry: Entry, secrets: Secrets): Entry {
  const [notes, errors] = [entry.notes, entry.errors].map((texts) => texts.map((text) => show(text, secrets)).sort());
  return { ...entry, title: show(entry.title, secrets), notes, errors };
}

/** The release that only looks up another's history. It has no objects. */
function isProbe({ before, after }: Resource): boolean {
  return isGenerated(after ?? before) && textAt(after ?? before, "name").startsWith("probe-");
}

function outputChanges(plan: Plan): Report["others"] {
  return Object.entries(mapAt(plan.json, "output_changes"))
    .map(([name, change]) => ({ address: `output.${name}`, action: textAt(change, "actions", 0) }))
    .filter(({ action }) => action !== "no-op");
}

/** The sensitive variables that are known before there is a plan, in case that fails. */
function givenSecrets(config: Json, { planArgs }: Options): Json[] {
  const names = keysOf(at(config, "variable")).filter((name) => at(config, "variable", name, "sensitive"));
  return names.flatMap((name) => [
    process.env[`TF_VAR_${name}`],
    ...planArgs.filter((arg) => arg.startsWith(`-var=${name}=`)).map((arg) => arg.slice(`-var=${name}=`.length)),
  ]);
}

function plannedSecrets({ json, resources }: Plan): Json[] {
  const variables = mapAt(json, "configuration", "root_module", "variables");
  const marked = (value: Json, marks: Json): Json[] =>
    marks === true
      ? [value]
      : isMap(marks) || Array.isArray(marks)
        ? Object.keys(marks).flatMap((key) => marked(at(value, key), at(marks, key)))
        : [];
  return [
    ...keysOf(variables)
      .filter((name) => at(variables, name, "sensitive"))
      .map((name) => at(json, "variables", name, "value")),
    ...resources.flatMap(({ type, change, block }) =>
      ["before", "after"].flatMap((side) => {
        const [attributes, marks] = [mapAt(change, side), change[`${side}_sensitive`]];
        if (type === "helm_release") return [attributes.repository_password, ...secretsIn(attributes, marks, block)];
        return type === "kubernetes_manifest" ? marked(attributes.manifest, at(marks, "manifest")) : [];
      }),
    ),
  ];
}
