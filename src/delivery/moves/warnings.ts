import { isRetirement, StackMoves } from "./plan";
import { isLeaving, Thing } from "../../terraform/moves/follow";
import { Declared, Identity, nameOf, RELEASE, TRIGGER, wasDeclared } from "../../terraform/moves/identity";

const NAMES_SHOWN: number = 3;

/** What to tell of the things that leave a stack in this synth. `stacks` are those that the app has. */
export function warningsAbout(
  { things, addresses, handovers }: StackMoves<Declared>,
  identities: readonly Identity[],
  stacks: ReadonlySet<string>,
): string[] {
  const leaving = things.filter((thing) => isLeaving(thing) && thing.identity.kind !== TRIGGER);
  const warnings: string[] = [];
  const elsewhere = (thing: Thing): string[] =>
    thing.heirs.map(({ identity }) => identity.stack).filter((stack) => stack !== thing.identity.stack);
  const moved = leaving.filter((thing) => elsewhere(thing).length > 0);
  if (moved.length > 0) {
    warnings.push(
      `${someOf(moved)} went to the stack ${[...new Set(moved.flatMap(elsewhere))].join(" and ")}, so this one lets go ` +
        "and deletes nothing; deploy both stacks before you destroy this one",
    );
  }
  const absent = new Set(identities.filter(wasDeclared).flatMap(({ stack }) => (stacks.has(stack) ? [] : stack)));
  const deleted = leaving.filter(({ heirs }) => heirs.length === 0);
  const retired = new Set(handovers.filter(isRetirement).map(({ release }) => release));
  const forgotten = new Set(addresses.forgotten);
  const stranded = deleted.filter((thing) => {
    const { address, kept } = thing.identity.places.at(-1)!;
    return forgotten.has(address!) && !kept && !retired.has(thing);
  });
  if (stranded.length > 0) {
    warnings.push(
      `${someOf(stranded)} left the code and will not be deleted, since a state may hold something that is still ` +
        "declared at the same address; if the last synth has been applied, restore the identities file and " +
        "synthesize with SAFE_HELM_IDENTITIES=prune",
    );
  }
  if (deleted.length > 0 && absent.size > 0) {
    warnings.push(
      `${someOf(deleted)} left this stack, and the app lacks the stack ${[...absent].join(" and ")}; ` +
        "if that is a move, synthesize the other stack before you deploy this one",
    );
  }
  return warnings;
}

function someOf(things: readonly Thing[]): string {
  const releasesFirst = [...things].sort(
    (a, b) => Number(b.identity.kind === RELEASE) - Number(a.identity.kind === RELEASE),
  );
  const names = releasesFirst.slice(0, NAMES_SHOWN).map(({ identity }) => `the ${nameOf(identity)}`);
  return names.join(", ") + (things.length > NAMES_SHOWN ? ` and ${things.length - NAMES_SHOWN} more` : "");
}
