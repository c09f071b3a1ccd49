export interface MovedBlock {
  readonly from: string;
  readonly to: string;
}

/** What a stack says by itself about addresses. */
export interface Given {
  readonly moved: readonly MovedBlock[];
  readonly removed: readonly string[];
  readonly declared: readonly string[];
}

/** What the library wants of a stack's state. */
export interface StateEdits {
  /** For a resource's address, those that it had. */
  readonly moves: ReadonlyMap<string, readonly string[]>;
  readonly forgotten: readonly string[];
}

/**
 * The blocks to add to those that are given, which decide the addresses that they name. Terraform lets only one block
 * move to an address, so former addresses form a chain, which ends where a given one begins.
 */
export function blocksBeside(
  given: Given,
  { moves, forgotten }: StateEdits,
): { moved: MovedBlock[]; removed: object[] } {
  const decided = new Set([...given.declared, ...given.removed, ...given.moved.map(({ from }) => from)]);
  const decide = (address: string): boolean => !decided.has(address) && !!decided.add(address);
  const sources = new Map(given.moved.map(({ from, to }) => [to, from]));
  const moved = [...moves].flatMap(([address, former]) => {
    const chain = new Set([address]);
    for (const to of chain) if (sources.has(to)) chain.add(sources.get(to)!);
    const steps = [...former.filter(decide), [...chain].at(-1)!];
    return steps.slice(1).map((to, index) => ({ from: steps[index], to }));
  });
  return { moved, removed: forgotten.filter(decide).map((from) => ({ from, lifecycle: { destroy: false } })) };
}
