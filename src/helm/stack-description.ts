/** Where synth describes what it made, within the library's folder in a stack's folder. */
export const DESCRIPTION_FILE: string = "stack.json";

/** The library's folder within a stack's folder. */
export const LIBRARY_FOLDER: string = "safe-helm";

/** Raise it when a reader of the last version would misread the file. A new field needs none. */
export const DESCRIPTION_VERSION: number = 1;

/**
 * What a resource is there for: the `release` of a user's chart, one `crd`, a set of `objects`, or the `probe` that
 * looks up another release's history.
 */
export type Role = "release" | "crd" | "objects" | "probe";

/** The roles of releases that only serve others, and that commands do not show as releases. */
export const BOOKKEEPING_ROLES: readonly Role[] = ["probe"];

export interface ChartDescription {
  /** A user's chart is `staged` in the stack's folder, or fetched by the `provider`. The library's are `generated`. */
  readonly source: "staged" | "provider" | "generated";
  /** The name and the version are left out where they are tokens. */
  readonly name?: string;
  readonly version?: string;
}

export interface ResourceDescription {
  /** The resource's own construct path, such as `prod/web/Default`. */
  readonly path: string;
  readonly role: Role;
  /** A manifest has none. */
  readonly chart?: ChartDescription;
  /** As Terraform names it, such as `helm` or `helm.eu`. */
  readonly provider: string;
}

export interface StackDescription {
  readonly version: number;
  /** The library's resources, by their Terraform address. */
  readonly resources: Readonly<Record<string, ResourceDescription>>;
}

/** The name of the library's own chart for a role. Stored releases hold it. */
export function generatedChartName(role: Role): string {
  return `safe-helm-${role}`;
}
