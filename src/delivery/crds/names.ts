import { IConstruct } from "constructs";
import { fail } from "../../core/errors";
import { memo } from "../../core/memo";
import { Crd } from "../../kube/crd";
import { stackState, State } from "../../terraform/state";

interface CrdNames {
  readonly kind?: string;
  readonly listKind?: string;
  readonly plural?: string;
  readonly singular?: string;
  readonly shortNames?: string[];
}

/** The CRDs that a stack delivers to one API group of one cluster. */
interface Group {
  /** The CRD that has each name. */
  readonly taken: Map<string, string>;
  /** The kind of each CRD. */
  readonly kinds: Record<string, string>;
}

const groupsOf: State<Map<string, Group>> = stackState("CRD names", () => new Map());

/**
 * Refuses a CRD that takes a name of another in the stack. They would be applied side by side, so neither could see the
 * other coming. Returns the kind of each CRD in its group, which is complete once the stack is.
 */
export function claimNames(scope: IConstruct, cluster: string, crd: Crd): Readonly<Record<string, string>> {
  const { group, names } = crd.object.spec as { group?: string; names?: CrdNames };
  const { taken, kinds } = memo(groupsOf(scope), `${cluster} ${group}`, (): Group => ({ taken: new Map(), kinds: {} }));
  // The API server has a better message for a CRD without one.
  if (typeof names?.kind !== "string") return kinds;
  const { kind, listKind, plural, singular, shortNames } = names;
  const wanted = [
    [`kind "${kind}"`, "KindConflict"],
    [`kind "${listKind || `${kind}List`}"`, "ListKindConflict"],
    [`name "${plural}"`, "PluralConflict"],
    [`name "${singular || kind.toLowerCase()}"`, "SingularConflict"],
    ...[shortNames ?? []].flat().map((name) => [`name "${name}"`, "ShortNamesConflict"]),
  ];
  for (const [name, reason] of wanted) {
    const other = memo(taken, name, () => crd.name);
    if (other !== crd.name) {
      fail(
        `the CRD ${crd.name} cannot be established: ${reason}, the ${name} is already in use by the CRD ${other}`,
        "change that name, or do without one of the two",
      );
    }
  }
  kinds[crd.name] = kind;
  return kinds;
}
