/** A role within a project. The tokens that Argo CD issues for it are left alone. */
export interface ArgoProjectRole {
  /** The role's name. */
  readonly name: string;

  /**
   * A note for Argo CD's UI.
   *
   * @default - none
   */
  readonly description?: string;

  /**
   * Rules such as `p, proj:shop:ci, applications, sync, shop/web, allow`.
   *
   * @default - none
   */
  readonly policies?: string[];

  /**
   * The single sign-on groups that have the role.
   *
   * @default - none
   */
  readonly groups?: string[];
}

/** The service account that syncs to one destination impersonate. */
export interface ArgoServiceAccount {
  /** A glob of the cluster's URL. */
  readonly server: string;

  /**
   * A glob of the destination namespace.
   *
   * @default - none
   */
  readonly namespace?: string;

  /** The account, as `name` or `namespace:name`. */
  readonly defaultServiceAccount: string;
}

/** Whether syncs may run in a window. */
export enum ArgoSyncWindowKind {
  /** They run only within such windows. */
  ALLOW = "allow",

  /** They do not run within it. */
  DENY = "deny",
}

/** A recurring time at which syncs are allowed or denied. */
export interface ArgoSyncWindow {
  /** Whether it allows or denies. */
  readonly kind: ArgoSyncWindowKind;

  /** When it opens, in cron syntax. */
  readonly schedule: string;

  /** How long it stays open, such as `1h`. */
  readonly duration: string;

  /**
   * The schedule's time zone.
   *
   * @default "UTC"
   */
  readonly timeZone?: string;

  /**
   * Globs of the Applications that it applies to.
   *
   * @default - none
   */
  readonly applications?: string[];

  /**
   * Globs of the clusters that it applies to.
   *
   * @default - none
   */
  readonly clusters?: string[];

  /**
   * Globs of the destination namespaces that it applies to.
   *
   * @default - none
   */
  readonly namespaces?: string[];

  /**
   * Apply only where all of those lists match, and not where any does.
   *
   * @default false
   */
  readonly andOperator?: boolean;

  /**
   * Still allow syncs that are started by hand.
   *
   * @default false
   */
  readonly manualSync?: boolean;

  /**
   * Let a running sync finish when syncs stop being allowed.
   *
   * @default false
   */
  readonly syncOverrun?: boolean;

  /**
   * A note for Argo CD's UI.
   *
   * @default - none
   */
  readonly description?: string;
}

/** A GnuPG key. */
export interface ArgoSignatureKey {
  /** The key's id, in hexadecimal. */
  readonly keyId: string;
}

/** Which commits must be signed, and by whom. */
export interface ArgoGpgPolicy {
  /** Which commits are checked: `none`, `head` or `strict`. */
  readonly mode: string;

  /** The ids of the trusted keys. */
  readonly keys: string[];
}

/** Repositories that a policy applies to. */
export interface ArgoRepoPattern {
  /** A glob of their URLs. */
  readonly url: string;
}

/** A signature rule for some repositories. */
export interface ArgoGitPolicy {
  /** The repositories. */
  readonly repos: ArgoRepoPattern[];

  /** The rule. */
  readonly gpg: ArgoGpgPolicy;
}

/** Signature rules for git sources. */
export interface ArgoGitIntegrity {
  /** The rules. */
  readonly policies: ArgoGitPolicy[];
}

/** What Argo CD verifies before it syncs a source. */
export interface ArgoSourceIntegrity {
  /** Rules for git sources. */
  readonly git: ArgoGitIntegrity;
}
