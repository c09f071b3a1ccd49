import { ArgoMetadata } from "./object";

/** Syncing without being asked. */
export interface ArgoAutomatedSync {
  /**
   * False pauses it and keeps the other settings. Needs Argo CD 3.1.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * Delete the objects that the sources no longer hold.
   *
   * @default false
   */
  readonly prune?: boolean;

  /**
   * Undo changes made in the cluster.
   *
   * @default false
   */
  readonly selfHeal?: boolean;

  /**
   * Prune even when the sources hold no object at all.
   *
   * @default false
   */
  readonly allowEmpty?: boolean;
}

/** The pauses between retries. */
export interface ArgoBackoff {
  /**
   * The first pause.
   *
   * @default "5s"
   */
  readonly duration?: string;

  /**
   * What each pause is multiplied by.
   *
   * @default 2
   */
  readonly factor?: number;

  /**
   * The longest pause.
   *
   * @default "3m"
   */
  readonly maxDuration?: string;
}

/** What to do when a sync fails. */
export interface ArgoRetry {
  /**
   * How often to retry; a negative number means for ever.
   *
   * @default 0
   */
  readonly limit?: number;

  /**
   * The pauses between retries.
   *
   * @default - from 5 seconds, doubling up to 3 minutes
   */
  readonly backoff?: ArgoBackoff;

  /**
   * Retry with the newest revision, not the one that failed.
   *
   * @default false
   */
  readonly refresh?: boolean;
}

/** When and how an Application is synced. */
export interface ArgoSyncPolicy {
  /**
   * Sync without being asked. An empty value turns it on.
   *
   * @default - syncs are started by hand
   */
  readonly automated?: ArgoAutomatedSync;

  /**
   * Options such as `CreateNamespace=true`.
   *
   * @default - none
   */
  readonly syncOptions?: string[];

  /**
   * What to do when a sync fails.
   *
   * @default - Argo CD's default
   */
  readonly retry?: ArgoRetry;

  /**
   * Metadata for the destination namespace. Needs the option `CreateNamespace=true`.
   *
   * @default - none
   */
  readonly managedNamespaceMetadata?: ArgoMetadata;
}

/** Fields of deployed objects that do not make an Application out of sync. */
export interface ArgoIgnoreDifference {
  /** The objects' kind, or `*`. */
  readonly kind: string;

  /**
   * Their API group.
   *
   * @default - the core group
   */
  readonly group?: string;

  /**
   * Their name.
   *
   * @default - any
   */
  readonly name?: string;

  /**
   * Their namespace.
   *
   * @default - any
   */
  readonly namespace?: string;

  /**
   * The fields, as JSON pointers.
   *
   * @default - none
   */
  readonly jsonPointers?: string[];

  /**
   * The fields, as jq paths.
   *
   * @default - none
   */
  readonly jqPathExpressions?: string[];

  /**
   * Field managers, all of whose fields are ignored.
   *
   * @default - none
   */
  readonly managedFieldsManagers?: string[];
}
