import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformProvider, TerraformStack, Token } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { Content, contentOf, GeneratedRelease } from "./generated-content";
import { claimRelease } from "./names";
import { hasTokens } from "../../core/tokens";
import { ValueMap } from "../../core/value";
import { generatedChartName, Role } from "../../helm/stack-description";
import { requireAccess } from "../../terraform/access";
import { describeResource } from "../../terraform/description";
import { watchDrift } from "../../terraform/drift/watch";
import { encodeText } from "../../terraform/encode";
import { lazy, lazyString } from "../../terraform/lazy";
import { declare } from "../../terraform/moves/declare";
import { RELEASE } from "../../terraform/moves/identity";
import { aliasOf, validateHelmProvider } from "../../terraform/providers";
import { createRelease } from "../../terraform/release";
import { stackState, State } from "../../terraform/state";

/** The context key that names a stack's releases' owner, for projects that share a cluster and a stack name. */
const OWNER_CONTEXT: string = "cdktf-safe-helm:owner";

/** A probe has no objects, but a killed apply can leave it pending. */
const WATCHED_ROLES: readonly Role[] = ["crd", "objects", "probe"];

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

/** A small release of one of the library's own charts. */
export function generatedRelease(scope: Construct, id: string, spec: GeneratedRelease): Release {
  const defaults: ValueMap = {};
  const content = contentOf(scope, spec, defaults);
  const release: Release = createRelease(scope, id, {
    name: encodeText(spec.name),
    namespace: encodeText(spec.namespace),
    chart: lazyString(() => content.stage(release)),
    version: content.version,
    values: content.values,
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
    version: content.version,
  });
  claimRelease(scope, spec.name, spec.namespace, spec.provider);
  validateHelmProvider(release, spec.provider);
  requireAccess(release);
  if (WATCHED_ROLES.includes(spec.chart)) watchDrift(release, ownerOf(scope), true);
  return release;
}

/** Gives a generated release the values of another spec. It is read at synth, so that many changes cost as much as one. */
export function reviseRelease(release: Release, role: Role, revised: () => GeneratedRelease): void {
  let made: { spec: GeneratedRelease; content: Content } | undefined;
  const current = (): NonNullable<typeof made> => {
    const spec = made?.spec ?? revised();
    return (made ??= { spec, content: contentOf(release, spec, chartDefaultsOf(release)!) });
  };
  release.chart = lazyString(() => current().content.stage(release));
  release.version = lazyString(() => current().content.version);
  release.values = Token.asList(lazy(() => current().content.values));
  release.putSet(lazy(() => current().spec.settings.set));
  describeResource(release, role, {
    source: "generated",
    name: generatedChartName(role),
    get version(): string {
      return current().content.version;
    },
  });
}

/**
 * Gives a release that serves another an address from its own identity. Otherwise a `movedFrom` on the other would
 * leave this one to be destroyed and created at once under one name.
 */
export function pinAddress(release: Release, name: string, namespace: string, provider?: TerraformProvider): void {
  const parts = [aliasOf(provider), namespace, name].filter(Boolean);
  if (!parts.some(hasTokens)) release.overrideLogicalId(`for_${parts.join("__").replaceAll(".", "_")}`);
}
