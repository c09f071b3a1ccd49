/** The template that a chart has if the data-loss guard protects its CRDs. */
export const GUARD_TEMPLATE: string = "_safe-helm-crd-guard.tpl";

/** What the data-loss guard made of a release. */
export interface GuardResult {
  readonly refusal?: string;
}

/** The guard's own words in an error of Helm's, if it was the guard that failed. */
export function guardRefusalIn(error: string): string | undefined {
  return /data-loss guard:[^]*/.exec(error)?.[0];
}

/** The guard stops at the first CRD that it refuses, and then has no verdict on the others. */
export function verdictOn(crdName: string, { refusal }: GuardResult): "passed" | "refused" | undefined {
  if (!refusal) return "passed";
  return refusal.includes(` ${crdName} `) ? "refused" : undefined;
}
