import { Release, ReleaseConfig } from "@cdktf/provider-helm/lib/release";
import { TerraformProvider, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { claimRelease } from "./names";
import { assetFolder } from "../../core/assets";
import { Files } from "../../core/files";
import { shortHash } from "../../core/hash";
import { hasTokens, maskTokens } from "../../core/tokens";
import { ValueMap } from "../../core/value";
import { writeArchive } from "../../helm/chart/archive";
import { digestOf } from "../../helm/chart/digest";
import { generatedChartName, Role } from "../../helm/stack-description";
import { requireAccess } from "../../terraform/access";
import { describeResource } from "../../terraform/description";
import { watchDrift } from "../../terraform/drift/watch";
import { encodeSensitiveText, encodeText } from "../../terraform/encode";
import { lazyString } from "../../terraform/lazy";
import { declare } from "../../terraform/moves/declare";
import { RELEASE } from "../../terraform/moves/identity";
import { aliasOf, storageKindOf, validateHelmProvider } from "../../terraform/providers";
import { toYaml } from "../../terraform/serialize";
import { stageFile } from "../../terraform/staging";
import { stackState, State } from "../../terraform/state";

/** The context key that names a stack's releases' owner, for projects that share a cluster and a stack name. */
const OWNER_CONTEXT: string = "cdktf-safe-helm:owner";

/** A probe has no objects, but a killed apply can leave it pending. */
const WATCHED_ROLES: readonly Role[] = ["crd", "objects", "probe"];

export interface GeneratedRelease {
  /** The folder of `assets/` that holds the chart, which is named after the release's role. */
  readonly chart: Role;
  /** Where that is not the chart's name. */
  readonly role?: Role;
  /** Data files to add to it. */
  readonly files?: Files;
  /** Further templates of the library's, and what they read. Unlike `files`, a change in them does not upgrade the release. */
  readonly templates?: () => Files;
  readonly name: string;
  readonly namespace: string;
  /** One entry of the provider's `values` each, so that a plan hides those that did not change. */
  readonly values: readonly ValueMap[];
  /** Values that the chart's version does not depend on. */
  readonly unversionedValues?: ValueMap;
  /** They go first, for the reason given at `valuesList`. */
  readonly sensitiveValues?: ValueMap;
  /** Changing it upgrades the release. */
  readonly redeployKey?: string;
  readonly provider?: TerraformProvider;
  readonly settings: Partial<ReleaseConfig>;
}

/** Who owns a stack's generated releases. It is written on their objects, and any other stack is refused. */
export function ownerOf(scope: IConstruct): string {
  return ownerOfStack(scope, TerraformStack.of(scope).node.path);
}

/** As `ownerOf`, for any stack of the same project. */
export function ownerOfStack(scope: IConstruct, path: string): string {
  return projectOf(scope) ? `${projectOf(scope)}/${path}` : path;
}

export function projectOf(scope: IConstruct): unknown {
  return TerraformStack.of(scope).node.tryGetContext(OWNER_CONTEXT);
}

const chartDefaultsIn: State<Map<IConstruct, ValueMap>> = stackState("defaults of generated charts", () => new Map());

/** The `values.yaml` of a generated release's chart. What is added before synth is used, and upgrades nothing. */
export function chartDefaultsOf(release: IConstruct): ValueMap | undefined {
  return chartDefaultsIn(release).get(release);
}

/** The comment through which a `redeployKey` upgrades a release. */
export function redeployComment(key: string | undefined): string {
  return key === undefined ? "" : `# redeployKey ${toYaml(key.replaceAll("\n", " "))}`;
}

/** A small release of one of the library's own charts. */
export function generatedRelease(scope: Construct, id: string, spec: GeneratedRelease): Release {
  const values = spec.values.map(toYaml);
  const unversioned = spec.unversionedValues ? toYaml(spec.unversionedValues) : "";
  const files = spec.files ?? new Map<string, Buffer>();
  // The provider reads the chart's version back from the cluster, and nothing else. With the content's hash in it, a
  // rollback or a failed upgrade shows in the plan, and reverting the code after a failure applies cleanly.
  const version = `1.0.0+${shortHash(JSON.stringify([values.map((text) => maskTokens(text, "?")), digestOf(files)]))}`;
  const defaults: ValueMap = {};
  const archive = (): Buffer =>
    writeArchive(
      new Map([
        ["Chart.yaml", Buffer.from(toYaml({ apiVersion: "v2", name: generatedChartName(spec.chart), version }))],
        ["values.yaml", Buffer.from(toYaml({ ...defaults, storage: storageKindOf(scope, spec.provider) }))],
        ...[...assetFolder("common")].map(([path, content]) => [`templates/${path}`, content] as const),
        ...assetFolder(spec.chart),
        ...(spec.templates?.() ?? []),
        ...files,
      ]),
    );
  const release: Release = new Release(scope, id, {
    name: encodeText(spec.name),
    namespace: encodeText(spec.namespace),
    chart: lazyString(() => stageFile(scope, `generated/${release.friendlyUniqueId}.tgz`, archive)),
    version,
    values: [
      ...(spec.sensitiveValues ? [encodeSensitiveText(toYaml(spec.sensitiveValues))] : []),
      ...[...values, unversioned, redeployComment(spec.redeployKey)].filter(Boolean).map(encodeText),
    ],
    provider: spec.provider,
    // This retries a failed install, and takes the release back after a lost state. The charts refuse other stacks.
    upgradeInstall: true,
    resetValues: true,
    setWoRevision: 1,
    maxHistory: 3,
    ...spec.settings,
    // A failed atomic install deletes the objects that it adopted.
    atomic: false,
  });
  chartDefaultsIn(scope).set(release, defaults);
  if ((spec.role ?? spec.chart) !== "handover") {
    declare(release, { kind: RELEASE, namespace: spec.namespace, name: spec.name });
  }
  describeResource(release, spec.role ?? spec.chart, {
    source: "generated",
    name: generatedChartName(spec.chart),
    version,
  });
  claimRelease(scope, spec.name, spec.namespace, spec.provider);
  validateHelmProvider(release, spec.provider);
  requireAccess(release);
  if (WATCHED_ROLES.includes(spec.chart)) watchDrift(release, ownerOf(scope), true);
  return release;
}

/**
 * Gives a release that serves another an address from its own identity. Otherwise a `movedFrom` on the other would
 * leave this one to be destroyed and created at once under one name.
 */
export function pinAddress(release: Release, name: string, namespace: string, provider?: TerraformProvider): void {
  const parts = [aliasOf(provider), namespace, name].filter(Boolean);
  if (!parts.some(hasTokens)) release.overrideLogicalId(`for_${parts.join("__").replaceAll(".", "_")}`);
}
