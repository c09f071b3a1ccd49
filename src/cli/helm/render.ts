import { resolve } from "node:path";
import { Helm, outputOf, RenderError } from "./helm";
import { valueArgs } from "./values";
import { Target } from "../cluster/target";
import { annotationOf, KubeObject, objectsIn } from "../compare/object";
import { Json, JsonMap, listAt, textAt, writeJson } from "../json";

/**
 * A `dry-run` sees all that the apply will see, but needs every kind to be served already. A `template` does not, and
 * takes the revision to be 1. `offline` is a template whose lookups find nothing.
 */
export type Method = "dry-run" | "template" | "offline";

export interface Job {
  readonly helm: Helm;
  readonly target: Target;
  readonly chart: string;
  readonly isUpgrade: boolean;
  /** The stored values that an upgrade starts from, if it does. */
  readonly reused?: Json;
  /** API versions that the cluster will serve by the time of this release. */
  readonly comingVersions: readonly string[];
  readonly withCrdsFolder: boolean;
  /** Stand-ins and altered secrets need not fit the chart's schema. */
  readonly lenient?: boolean;
}

export interface Rendered {
  readonly objects: KubeObject[];
  readonly hooks: KubeObject[];
  /** Those of the chart's `crds/` folder. */
  readonly crds: KubeObject[];
  readonly method: Method;
}

const MISSING_KIND: RegExp = /no matches for kind|unable to get apiresource/;
const NEXT: Partial<Record<Method, Method>> = { "dry-run": "template", template: "offline" };

/** Renders by the best method from `method` on that the cluster's kinds allow. */
export async function render(job: Job, attributes: JsonMap, method: Method): Promise<Rendered> {
  try {
    return await renderBy(job, attributes, method);
  } catch (error) {
    // A dry run also builds the objects, but before the post-renderer that may be there to repair them.
    const unbuilt = attributes.postrender && /unable to build kubernetes objects/.test(String(error));
    if (!(error instanceof RenderError && NEXT[method] && (unbuilt || MISSING_KIND.test(error.message)))) throw error;
    return render(job, attributes, NEXT[method]);
  }
}

export function hooksOf(release: Json): KubeObject[] {
  return listAt(release, "hooks").flatMap((hook) => objectsIn(textAt(hook, "manifest")));
}

async function renderBy(job: Job, attributes: JsonMap, method: Method): Promise<Rendered> {
  const { helm, target } = job;
  const args = [
    textAt(attributes, "name"),
    job.chart,
    `--namespace=${attributes.namespace}`,
    ...(job.lenient ? ["--skip-schema-validation"] : []),
    ...(job.reused ? [`--values=${helm.workspace.file("reused.json", writeJson(job.reused))}`] : []),
    ...valueArgs(attributes, helm.workspace),
  ];
  if (method === "dry-run") {
    // Who owns an existing object is checked later, against the post-rendered manifest.
    const flags = ["--dry-run=server", "--output=json", "--take-ownership", "--disable-openapi-validation"];
    const upgrade = ["upgrade", attributes.reuse_values && job.reused ? "--reuse-values" : "--reset-values"];
    const command = [...(job.isUpgrade ? upgrade : ["install"]), ...(helm.major > 3 ? ["--server-side=false"] : [])];
    const release: Json = JSON.parse(await helm.run([...command, ...args, ...flags], target.helmEnv));
    return {
      objects: await postRender(job, attributes, textAt(release, "manifest")),
      hooks: hooksOf(release),
      crds: [],
      method,
    };
  }
  const flags = [
    `--dry-run=${method === "template" ? "server" : "client"}`,
    `--kube-version=${target.api.kubeVersion}`,
    ...[...(await target.api.apiVersions()), ...job.comingVersions].map((version) => `--api-versions=${version}`),
    ...(job.isUpgrade ? ["--is-upgrade"] : []),
    ...(job.withCrdsFolder ? ["--include-crds"] : []),
  ];
  const documents = (await helm.run(["template", ...args, ...flags], target.helmEnv)).split(/^(?=---\n# Source: )/m);
  const isFromFolder = (text: string): boolean => /^---\n# Source: [^/]+\/(charts\/[^/]+\/)*crds\//.test(text);
  const isHook = (text: string): boolean =>
    text.includes("helm.sh/hook") && !!annotationOf(objectsIn(text)[0], "helm.sh/hook");
  const templated = documents.filter((text) => !isFromFolder(text));
  return {
    objects: await postRender(job, attributes, templated.filter((text) => !isHook(text)).join("")),
    hooks: templated.filter(isHook).flatMap(objectsIn),
    crds: documents.filter(isFromFolder).flatMap(objectsIn),
    method,
  };
}

/** Run here and not by Helm, whose version 4 takes no program and would also pass it the hooks. */
async function postRender({ helm }: Job, attributes: JsonMap, manifest: string): Promise<KubeObject[]> {
  const binary = textAt(attributes, "postrender", "binary_path");
  if (!binary) return objectsIn(manifest);
  const program = /[\\/]/.test(binary) ? resolve(helm.folder, binary) : binary;
  const options = { neededFor: "as a post-renderer", cwd: helm.folder, input: manifest };
  return objectsIn(
    outputOf(await helm.workspace.run(program, listAt(attributes, "postrender", "args").map(String), options)),
  );
}
