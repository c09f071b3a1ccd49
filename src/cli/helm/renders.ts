import { readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Helm, RenderError } from "./helm";
import { Inputs, isGenerated } from "./inputs";
import { Job, Method, render, Rendered } from "./render";
import { alter, mapSecrets, secretsIn } from "./sensitive";
import { InputError } from "../../core/errors";
import { Revision } from "../cluster/history";
import { Target } from "../cluster/target";
import { definedType, KubeObject, objectsIn } from "../compare/object";
import { at, JsonMap, keysOf, listAt, textAt } from "../json";
import { Renders } from "../mask/conceal";
import { Resource } from "../terraform/plan";

const GUARD_TEMPLATE: string = "_safe-helm-crd-guard.tpl";

export interface Request {
  readonly helm: Helm;
  readonly target: Target;
  readonly resource: Resource;
  readonly inputs: Inputs;
  /** The revision that is upgraded. There is none for an install. */
  readonly current?: Revision;
  readonly method: Method;
  /** CRDs that this apply writes before the release. */
  readonly comingCrds: readonly KubeObject[];
}

export interface ReleaseRenders extends Rendered {
  /** What the data-loss guard says, if the chart has it and it could run. */
  readonly guard?: { readonly refusal?: string };
  /** The planned object at an index of `objects` followed by `hooks`, with its twins in the other renders. */
  rendersOf(index: number): Renders;
}

/** Renders a release as planned, and again for each thing that may vary: chance, unknowns and secrets. */
export async function renderRelease(request: Request): Promise<ReleaseRenders> {
  const { helm, target, resource, inputs, current } = request;
  const [attributes] = inputs;
  const chart = await helm.locate(attributes, target);
  // Unlike a staged chart, a generated one keeps its file name when its content changes.
  if (isGenerated(attributes) && !archiveHas(chart, textAt(attributes, "version"))) {
    throw new RenderError("the stack was synthesized again after this plan was made; plan again");
  }
  const mayHaveFolder = !current && !attributes.skip_crds && !isGenerated(attributes);
  const folder = mayHaveFolder ? await helm.run(["show", "crds", chart], target.helmEnv) : "";
  const crds = [...request.comingCrds, ...objectsIn(folder.replace(/^(?=apiVersion:)/gm, "---\n"))];
  const served = crds.length > 0 ? await target.api.apiVersions() : [];
  const job: Job = {
    helm,
    target,
    chart,
    isUpgrade: current !== undefined,
    reused: reusesValues(resource, attributes) ? at(current?.content(), "config") : undefined,
    comingVersions: crds.flatMap(versionsOf).filter((version) => !served.includes(version)),
    withCrdsFolder: folder.trim() !== "",
    lenient: inputs.length > 1,
  };
  const method =
    request.method === "dry-run" && (job.withCrdsFolder || job.comingVersions.length > 0) ? "template" : request.method;

  let refusal: string | undefined;
  const planned = await render(job, attributes, method).catch((error) => {
    refusal = error instanceof RenderError ? /data-loss guard:[^]*/.exec(error.message)?.[0] : undefined;
    // With no lookups the guard has nothing to object to, and the change that it refuses can be shown.
    return refusal ? render(job, attributes, "offline") : Promise.reject(error);
  });
  const vary = async (varied: JsonMap): Promise<KubeObject[]> => {
    const result = await render({ ...job, lenient: true }, varied, planned.method).catch((error) =>
      error instanceof RenderError || error instanceof InputError ? undefined : Promise.reject(error),
    );
    // If nothing comes out, every value counts as depending on what was varied.
    return result ? [...result.objects, ...result.hooks] : [];
  };
  const marks = resource.change.after_sensitive;
  const hasSecrets = secretsIn(attributes, marks, resource.block).length > 0;
  const [again, unknown, secret] = await Promise.all([
    isGenerated(attributes) ? undefined : vary(attributes),
    inputs.length > 1 ? vary(inputs[1]) : undefined,
    hasSecrets ? vary(mapSecrets(attributes, marks, resource.block, alter)) : undefined,
  ]);
  const all = [...planned.objects, ...planned.hooks];
  const variants = Object.entries({ again, unknown, secret }).filter(([, objects]) => objects);
  const guarded = refusal || (planned.method !== "offline" && archiveHas(chart, GUARD_TEMPLATE));
  return {
    ...planned,
    guard: guarded ? { refusal } : undefined,
    rendersOf: (index) => ({
      planned: all[index],
      ...Object.fromEntries(variants.map(([name, objects]) => [name, twinOf(all, index, objects!)])),
    }),
  };
}

/** Unless told to reset them, Helm keeps the stored values when it is given none. */
function reusesValues({ action }: Resource, attributes: JsonMap): boolean {
  if (action !== "create" && attributes.reset_values) return false;
  if (action !== "create" && attributes.reuse_values) return true;
  const hasKeys = (text: unknown): boolean => objectsIn(String(text ?? "")).some((map) => keysOf(map).length > 0);
  const sets = ["set", "set_list", "set_sensitive", "set_wo"].flatMap((name) => listAt(attributes, name));
  return sets.length === 0 && !listAt(attributes, "values").some(hasKeys);
}

function versionsOf(crd: KubeObject): string[] {
  const [group, kind] = definedType(crd).split("/");
  const served = listAt(crd, "spec", "versions").filter((version) => at(version, "served"));
  return served.map((version) => `${group}/${textAt(version, "name")}`).flatMap((one) => [one, `${one}/${kind}`]);
}

function archiveHas(chart: string, text: string): boolean {
  return statSync(chart).isFile() && gunzipSync(readFileSync(chart)).includes(text);
}

/** By name, or by position where the name is among the things that vary. */
function twinOf(all: KubeObject[], index: number, others: KubeObject[]): KubeObject | undefined {
  if (!all[index]) return undefined;
  const key = (object: KubeObject): string =>
    JSON.stringify([object.kind, at(object, "metadata", "namespace"), at(object, "metadata", "name")]);
  return (
    others.filter((other) => key(other) === key(all[index])).at(-1) ??
    (others.length === all.length ? others[index] : undefined)
  );
}
