import { Release } from "@cdktf/provider-helm/lib/release";
import { Construct, IConstruct } from "constructs";
import { releaseConfig, ReleaseInputs, valuesList } from "./config";
import { ownerOf } from "./generated";
import { ChartEdit } from "./staged-chart";
import { shortHash } from "../../core/hash";
import { maskTokens } from "../../core/tokens";
import { Chart } from "../../helm/chart/chart";
import { guardOwnership } from "../../helm/chart/ownership";
import { spelledCrds } from "../../helm/crds/templates";
import { CRD_API_VERSION, CRD_KIND } from "../../kube/crd";
import { declare } from "../../terraform/moves/declare";
import { RELEASE } from "../../terraform/moves/identity";
import { storageKindOf } from "../../terraform/providers";
import { createRelease } from "../../terraform/release";
import { toJson } from "../../terraform/serialize";
import { stackState, State } from "../../terraform/state";

/** What a synth may decide about the objects of a user's chart, once it knows the whole app. */
export interface Ownership {
  /** Takes a CRD over, also from these releases that have not marked it to be kept. */
  take(crd: string, from: string[]): void;
  /** Marks a CRD to be kept if the release still holds it and its chart prints it no more. */
  giveUp(crd: string): void;
  /** Takes its CRDs along from these stacks. */
  moveFrom(owners: string[]): void;
  /** Keeps the library's own settings from upgrading the release. */
  leaveUnchanged(): void;
}

const ownershipsIn: State<Map<IConstruct, Ownership>> = stackState("ownership of releases", () => new Map());

/** Releases that adopt share one staged copy of a chart, so it must suit any of them that is atomic. */
const atomicChartsIn: State<Set<string>> = stackState("charts of atomic adoptions", () => new Set());

export function ownershipOf(release: IConstruct): Ownership | undefined {
  return ownershipsIn(release).get(release);
}

/** The release of a user's chart, with the edit that decides what it takes over and what outlives it. */
export function releaseOf(scope: Construct, inputs: ReleaseInputs): Release {
  const { props, chart, namespace } = inputs;
  const adopt = props.adoptExisting ?? false;
  const staged = chart instanceof Chart ? chart : undefined;
  // The guard sees the objects before a post-renderer does, and a failed atomic install deletes what it did not see.
  const mayTake = staged !== undefined && !(props.atomic && inputs.chain.postrender);
  if (staged && adopt && props.atomic) atomicChartsIn(scope).add(staged.digest);
  const moves = { takes: {} as Record<string, string[]>, givesUp: [] as string[], formerOwners: [] as string[] };
  const hasMoves = (): boolean =>
    Object.keys(moves.takes).length + moves.givesUp.length + moves.formerOwners.length > 0;
  const edit: ChartEdit = {
    key: () => (hasMoves() ? toJson([moves, adopt, ownerOf(scope)]) : ""),
    apply: (original) =>
      guardOwnership(original, {
        ...moves,
        keepCrds: inputs.templatedCrds === undefined,
        adopt,
        atomic: atomicChartsIn(scope).has(staged!.digest),
        owner: ownerOf(scope),
        storage: storageKindOf(scope, props.helmProvider),
      }),
  };
  const release = createRelease(scope, "Default", releaseConfig(scope, { ...inputs, edits: [...inputs.edits, edit] }));
  if (adopt && mayTake) release.takeOwnership = true;
  ownershipsIn(scope).set(release, {
    take(crd: string, from: string[]): void {
      moves.takes[crd] = from;
      if (mayTake) release.takeOwnership = true;
    },
    giveUp: (crd) => void (moves.givesUp.includes(crd) || moves.givesUp.push(crd)),
    moveFrom: (owners) => void (inputs.templatedCrds && moves.formerOwners.push(...owners)),
    leaveUnchanged(): void {
      const ignored = release.lifecycle?.ignoreChanges ?? [];
      if (!release.takeOwnershipInput || ignored === "all") return;
      release.lifecycle = { ...release.lifecycle, ignoreChanges: [...ignored, "take_ownership"] };
    },
  });

  const crds = inputs.templatedCrds ?? (staged ? spelledCrds(staged) : []);
  const matters = (adopt && mayTake) || crds.length > 0;
  const within = (key: string): { namespace: string; name: string; key: string } => ({
    namespace,
    name: props.name,
    key,
  });
  declare(
    release,
    {
      kind: RELEASE,
      namespace,
      name: props.name,
      adopts: adopt,
      // Values may be added until synth.
      get inputs(): string | undefined {
        return matters
          ? shortHash(maskTokens(toJson([inputs.comments, ...inputs.values.layers, adopt]), "?"))
          : undefined;
      },
      adopt(): void {
        release.upgradeInstall = true;
        release.values = valuesList(inputs, true);
      },
    },
    ...crds.map((name) => ({
      kind: CRD_KIND,
      apiVersion: CRD_API_VERSION,
      namespace: "",
      name,
      chart: true,
      kept: inputs.templatedCrds && true,
      adopts: adopt,
      within: within(name),
    })),
  );
  return release;
}
