import { IConstruct } from "constructs";
import { DriftRules } from "../../helm/release/drift-rules";
import { stackState, State } from "../state";

const declaredIn: State<Map<IConstruct, DriftRules | undefined>> = stackState("drift rules", () => new Map());

/** Sets the rules of the releases in a construct. None means that their drift is ignored. */
export function setDriftRules(scope: IConstruct, rules: DriftRules | undefined): void {
  declaredIn(scope).set(scope, rules);
}

/** The rules of the nearest construct that has set any. */
export function driftRulesOf(scope: IConstruct): DriftRules | undefined {
  const declared = declaredIn(scope);
  const nearest = scope.node.scopes.reverse().find((one) => declared.has(one));
  return nearest && declared.get(nearest);
}
