import { candidatesFor, CompareClusters } from "./candidates";
import { Declared, Identity, idOf, nameOf, RELEASE, releaseKey, wasDeclared } from "./identity";
import { groupBy } from "../../core/memo";
import { scopeOf } from "../../kube/scope";

/** An identity, seen together with what the app declares now. */
export interface Thing<D extends Declared = Declared> {
  /** As it was remembered. A new one has no places. */
  readonly identity: Identity;
  readonly declared: readonly D[];
  /** Whether its stack is in the app. Nothing new is known of the others. */
  readonly synthesized: boolean;
  /** Whether the code declares it at this site, as far as is known. */
  readonly present: boolean;
  /** What it was before. One that is still `present` is in a stack that this app does not have. */
  readonly from: Thing<D>[];
  /** What it has become. */
  readonly heirs: Thing<D>[];
  /** Whether it became something that existed beside it. */
  joined: boolean;
}

/** Works out which of the remembered things each declaration is. */
export function follow<D extends Declared>(
  known: readonly Identity[],
  declared: readonly D[],
  stacks: ReadonlySet<string>,
  compare: CompareClusters,
): Thing<D>[] {
  const declarations = groupBy(declared, idOf);
  const identities = new Map(known.map((identity) => [idOf(identity), identity]));
  for (const [id, [{ stack, provider, kind, namespace, name }]] of declarations) {
    if (!identities.has(id)) identities.set(id, { stack, provider, kind, namespace, name, places: [] });
  }
  const byId = new Map<string, Thing<D>>();
  for (const [id, identity] of identities) {
    const [own, synthesized] = [declarations.get(id) ?? [], stacks.has(identity.stack)];
    const present = synthesized ? own.length > 0 : wasDeclared(identity);
    byId.set(id, { identity, declared: own, synthesized, present, from: [], heirs: [], joined: false });
  }
  const things = [...byId.values()];
  for (const thing of things) {
    link(
      thing,
      (thing.identity.from ?? []).flatMap((id) => byId.get(id) ?? []),
    );
  }

  const namesakes = groupBy(things, ({ identity }) => nameOf(identity));
  const leaving = things.filter(isLeaving);
  const leavingByKind = groupBy(leaving, ({ identity }) => identity.kind);
  const mayBeClusterWide = scopeGuess(things);
  const arrivals = things.filter(isArriving).map((thing) => {
    const { identity } = thing;
    const [exact, others] = [namesakes.get(nameOf(identity))!, leavingByKind.get(identity.kind) ?? []];
    return { thing, before: candidatesFor(thing, exact, others, compare, mayBeClusterWide) };
  });
  for (const { thing, before } of arrivals) link(thing, before.flatMap(withPast));

  // The new declaration came first and the old one goes now, as in a move of two steps or after a merge.
  for (const thing of leaving.filter(({ heirs }) => heirs.length === 0)) {
    for (const other of namesakes.get(nameOf(thing.identity))!.filter((one) => one.declared.length > 0)) {
      const clusters = compare(thing.identity, other.identity);
      const isLikely = other.declared.some((one) => one.adopts) || haveCommonPast(thing.identity, other.identity);
      if (clusters === "different" || (clusters === "unknown" && !isLikely)) continue;
      link(other, withPast(thing));
      thing.joined = true;
    }
  }
  return things;
}

/**
 * Helm drops the namespace of a cluster-wide object, and only the cluster knows which custom kinds those are. So one that
 * turns up in another namespace may be the same object. A set that merely has a new namespace is no sign of that.
 */
function scopeGuess(things: readonly Thing[]): (was: Identity, now: Declared) => boolean {
  const defined = new Set(things.flatMap(({ declared }) => declared.map((one) => one.definesClusterWide)));
  const lasting = things.filter(
    ({ identity, present }) => identity.kind === RELEASE && present && wasDeclared(identity),
  );
  const lastingKeys = new Set(lasting.map(({ identity }) => releaseKey(identity)));
  return (was, now) => {
    const sides = [{ ...was, place: was.places.at(-1)! }, now];
    if (!/^[A-Z]/.test(now.kind) || scopeOf(now.kind) !== "unknown") return false;
    if (sides.some(({ namespace, place }) => namespace !== "" && !place.release)) return false;
    const isLikely = defined.has(now.kind) || /^Cluster|Class\./.test(now.kind);
    return isLikely || sides.some(({ namespace, place }) => namespace === "" || lastingKeys.has(place.release!));
  };
}

export function isLeaving({ present, identity }: Thing): boolean {
  return !present && wasDeclared(identity);
}

function isArriving({ present, identity }: Thing): boolean {
  return present && !wasDeclared(identity);
}

/** The declarations of a thing, here or wherever it has gone. */
export function successorsOf<D extends Declared>(thing: Thing<D>): Thing<D>[] {
  return thing.present ? [thing] : thing.heirs;
}

/** A thing, and what it is known to have been. It can take over from those, as their code has let go. */
export function selvesOf<D extends Declared>(thing: Thing<D>): Thing<D>[] {
  return [...thing.from.filter((one) => !one.present), thing];
}

function haveCommonPast(a: Identity, b: Identity): boolean {
  return (a.from ?? []).some((id) => id === idOf(b) || b.from?.includes(id));
}

function withPast<D extends Declared>(thing: Thing<D>): Thing<D>[] {
  return [...thing.from, thing];
}

/** What this app declares beside a thing is another thing. */
function link<D extends Declared>(thing: Thing<D>, before: readonly Thing<D>[]): void {
  for (const other of before) {
    if (other === thing || other.declared.length > 0 || thing.from.includes(other)) continue;
    thing.from.push(other);
    if (thing.present) other.heirs.push(thing);
  }
}
