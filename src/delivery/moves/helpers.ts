import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformProvider, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { Dropped, formerHolders, Handover } from "./handovers";
import { isRetirement, StackMoves } from "./plan";
import { shortHash } from "../../core/hash";
import { groupBy } from "../../core/memo";
import { ValueMap } from "../../core/value";
import { addressOf, dependenciesOf, orderAfter } from "../../terraform/dependencies";
import { describeHandover } from "../../terraform/description";
import { encodeText } from "../../terraform/encode";
import { Resolved, withTokens } from "../../terraform/moves/declare";
import { selvesOf, Thing } from "../../terraform/moves/follow";
import { hasPlaceholders, nameOf, releaseKey } from "../../terraform/moves/identity";
import { aliasOf } from "../../terraform/providers";
import { toYaml } from "../../terraform/serialize";
import { chartDefaultsOf, generatedRelease, ownerOf, ownerOfStack } from "../release/generated";
import { GeneratedRelease } from "../release/generated-content";
import { warningsOf } from "../release/inputs";

// Helm deletes what a release's stored manifest lists and its next one does not. So an object changes hands through a
// helper release of `assets/handover`, which rewrites that record first. Terraform creates a helper once, and then
// ignores it: its name is a digest of what it is for.

/** Lets each of a stack's generated releases take the objects that have come to it, and let go of those that went. */
export function handOver(stack: TerraformStack, plan: StackMoves<Resolved>): void {
  const held = groupBy(
    plan.things.flatMap((thing) => thing.declared.filter(isHeld).map((declared) => ({ thing, declared }))),
    ({ declared }) => declared.resource,
  );
  for (const handover of plan.handovers.filter(({ release }) => release.present)) {
    const [declared] = handover.release.declared;
    const objects = (held.get(declared.resource) ?? []).map((one) => ({
      ...one,
      from: formerHolders(one.thing, one.declared),
    }));
    const release = declared.resource as Release;
    const defaults = chartDefaultsOf(release);
    if (!defaults) continue;
    const takes = objects.filter(({ from }) => from.length > 0);
    const owners = ownersOf(stack, handover.release);
    Object.assign(defaults, {
      formerOwners: owners,
      takes: Object.fromEntries(takes.map((one) => [one.declared.declaration.within!.key, one.from])),
      handedOver: givenNames(handover),
    });
    // The provider adopts a release with an upgrade that refuses objects of others, so those go into the record too.
    const { adopts } = plan.addresses.resources.get(declared)!;
    const incoming = adopts ? takes.filter(({ from }) => from.some((one) => one !== releaseKey(declared))) : [];
    if (handover.given.length + incoming.length === 0) continue;
    const own = objects.map((one) => ({ ...entryOf(one.declared), ifHeld: !incoming.includes(one) }));
    const purpose = [...handover.given, ...incoming.map(({ thing }) => thing)];
    rewriteRecord(release, handover, own, purpose, owners);
  }
  for (const handover of plan.handovers.filter(({ given }) => given.length > 0)) {
    const { declared, identity } = handover.release;
    const addresses =
      declared.length > 0 ? [addressOf(declared[0].resource)] : identity.places.map(({ address }) => address!);
    addresses.forEach((address) => describeHandover(stack, address, givenNames(handover)));
  }
  const retirements = groupBy(plan.handovers.filter(isRetirement), (handover) => providerFor(stack, handover));
  for (const [provider, handovers] of retirements) retire(stack, provider, handovers);
}

/** The provider that a release had or, if that alias is gone, the one that its objects have now. */
function providerFor(stack: TerraformStack, { release, given }: Handover): TerraformProvider | undefined {
  const providers = stack.allProviders().filter((one) => one.terraformResourceType === "helm");
  const sites = [release, ...given].map(({ identity }) => identity).filter((one) => one.stack === stack.node.path);
  return sites.flatMap(({ provider }) => providers.filter((one) => aliasOf(one) === provider))[0];
}

function isHeld({ place }: Resolved): boolean {
  return place.release !== undefined && !place.chart;
}

/** For a release that stays: the helper goes first, and the release's upgrade then replaces the helper's record. */
function rewriteRecord(
  release: Release,
  handover: Handover<Resolved>,
  own: readonly ValueMap[],
  purpose: readonly Thing[],
  owners: string[],
): void {
  const stack = release.cdktfStack;
  const { namespace, name } = handover.release.declared[0].declaration;
  const digest = digestOf(stack, release.provider, [handover.release, ...purpose]);
  const objects = [...own, ...droppedEntries(stack, handover.dropped)];
  const helper = helperRelease(stack, "handover", `handover-${digest}`, namespace, release.provider, {
    settings: { createNamespace: release.createNamespaceInput },
    unversionedValues: { successor: name, retire: false, releases: [{ namespace, name, owners, objects }] },
  });
  orderAfter(helper, () => dependenciesOf(release));
  orderAfter(release, () => [helper]);
  release.values = [...release.valuesInput!, encodeText(toYaml({ handover: digest }))];
}

/**
 * For releases that have left the code, and that Terraform forgets: one helper removes their records. It leaves the
 * objects that the code has no more to a second, whose first upgrade deletes them.
 */
function retire(
  stack: TerraformStack,
  provider: TerraformProvider | undefined,
  handovers: readonly Handover<Resolved>[],
): void {
  const releases = handovers.flatMap(({ release, dropped }) => {
    const [namespace, name] = [release.identity.namespace, release.identity.name].map((text) =>
      withTokens(stack, text),
    );
    if (provider && namespace && name) {
      return { namespace, name, owners: ownersOf(stack, release), objects: droppedEntries(stack, dropped) };
    }
    warningsOf(stack)(
      `the ${nameOf(release.identity)} has handed over objects, and stays in the cluster with any others, since ` +
        (provider
          ? "its name or namespace was a token that the stack has no more"
          : "the stack has no Helm provider for it") +
        "; do not uninstall it",
    );
    return [];
  });
  if (releases.length === 0) return;
  // The old namespace may be gone, or not be there yet. That of a new holder exists once it has been applied.
  const holders = handovers.flatMap(({ given }) => given.flatMap(({ declared }) => declared));
  const holder = holders.find((one) => one.stack === stack.node.path && namespaceOf(one));
  const namespace = holder ? namespaceOf(holder) : "default";
  const digest = digestOf(
    stack,
    provider,
    handovers.map(({ release }) => release),
    holder ? (holder.place.release ?? holder.namespace) : "",
  );
  const sweeps = handovers.some(({ dropped }) => dropped.length > 0);
  const given = provider?.alias ? provider : undefined;
  const helper = helperRelease(stack, "handover", `handover-${digest}`, namespace, given, {
    unversionedValues: { successor: `sweep-${digest}`, retire: true, releases },
  });
  orderAfter(helper, () => (holder ? [holder.resource] : []));
  if (!sweeps) return;
  const sweeper = helperRelease(stack, "objects", `sweep-${digest}`, namespace, given, {
    unversionedValues: { owner: ownerOf(stack), handover: digest },
  });
  orderAfter(sweeper, () => [helper]);
}

function helperRelease(
  stack: TerraformStack,
  chart: GeneratedRelease["chart"],
  name: string,
  namespace: string,
  provider: TerraformProvider | undefined,
  more: Pick<Partial<GeneratedRelease>, "settings" | "unversionedValues">,
): Release {
  const settings = { ...more.settings, wait: false, maxHistory: 2, lifecycle: { ignoreChanges: "all" as const } };
  const spec = { ...more, chart, role: "handover" as const, name, namespace, provider, values: [], settings };
  return generatedRelease(stack, name, spec);
}

function namespaceOf({ declaration, namespace }: Resolved): string {
  return declaration.within?.namespace ?? (namespace && declaration.namespace);
}

/** Terraform cannot destroy a helper whose provider's alias is gone, so the alias counts only where it must. */
function digestOf(
  stack: TerraformStack,
  provider: TerraformProvider | undefined,
  things: readonly Thing[],
  salt: string = "",
): string {
  const names = things.map(({ identity }) => nameOf(identity)).sort();
  const [plain, aliased] = ["", `provider ${aliasOf(provider)}`].map((site) =>
    shortHash(JSON.stringify([names, salt, site])).slice(0, 10),
  );
  return stack.node.tryFindChild(`handover-${plain}`) ? aliased : plain;
}

/** The stacks that a release may be recorded as belonging to. */
export function ownersOf(scope: IConstruct, release: Thing): string[] {
  return [...new Set(selvesOf(release).map(({ identity }) => ownerOfStack(scope, identity.stack)))];
}

function entryOf({ declaration: { apiVersion, kind, namespace, name } }: Resolved): ValueMap {
  return { apiVersion: apiVersion!, kind: kind.split(".")[0], namespace, name };
}

/** One whose name had a token that is gone cannot be looked up, and stays. */
function droppedEntries(stack: TerraformStack, dropped: readonly Dropped[]): ValueMap[] {
  return dropped.flatMap(({ apiVersion, kind, ifNamespaced, ...recorded }) => {
    const [namespace, name] = [recorded.namespace, recorded.name].map((text) => withTokens(stack, text));
    if (namespace === undefined || name === undefined) return [];
    return { apiVersion, kind: kind.split(".")[0], namespace, name, ifHeld: true, ifNamespaced };
  });
}

function givenNames({ given }: Handover): string[] {
  return given.map(({ identity: { kind, name } }) => `${kind.split(".")[0]} ${hasPlaceholders(name) ? "*" : name}`);
}
