import { ArgoObjectOptions } from "./object";
import {
  ArgoProjectRole,
  ArgoServiceAccount,
  ArgoSignatureKey,
  ArgoSourceIntegrity,
  ArgoSyncWindow,
} from "./project-access";
import { ArgoField } from "../field";

/** A project that Applications can belong to. */
export interface IArgoProject {
  /** The project's name. */
  readonly projectName: string;
}

/** Where a project's Applications may deploy. Each field is a glob, and a leading `!` denies. */
export interface ArgoProjectDestination {
  /**
   * The URL of the cluster's API server.
   *
   * @default - the cluster that Argo CD runs in, unless `name` is set
   */
  readonly server?: string;

  /**
   * The cluster's name in Argo CD.
   *
   * @default - `server` names the cluster
   */
  readonly name?: string;

  /** The namespace. */
  readonly namespace: string;
}

/** A kind of object. Both fields are globs. */
export interface ArgoGroupKind {
  /** The API group, which is empty for the core group. */
  readonly group: string;

  /** The kind. */
  readonly kind: string;
}

/** Objects of one kind. */
export interface ArgoResourcePattern extends ArgoGroupKind {
  /**
   * A glob of their names.
   *
   * @default - any
   */
  readonly name?: string;
}

/** Reporting of objects that are in a destination namespace and in no Application. */
export interface ArgoOrphanedResources {
  /**
   * Give the Applications a warning.
   *
   * @default false
   */
  readonly warn?: boolean;

  /**
   * Objects not to report.
   *
   * @default - none
   */
  readonly ignore?: ArgoResourcePattern[];
}

/** Props for `ArgoProject`. A project permits nothing that is not listed. */
export interface ArgoProjectProps extends ArgoObjectOptions {
  /**
   * A note for Argo CD's UI.
   *
   * @default - none
   */
  readonly description?: string;

  /**
   * Globs of the repositories that Applications may use. Write a chart registry without `oci://`.
   *
   * @default - none
   */
  readonly sourceRepos?: string[];

  /**
   * Other namespaces whose Applications may belong to the project.
   *
   * @default - only Argo CD's own
   */
  readonly sourceNamespaces?: string[];

  /**
   * Where Applications may deploy.
   *
   * @default - none
   */
  readonly destinations?: ArgoProjectDestination[];

  /**
   * The service accounts that syncs impersonate.
   *
   * @default - none
   */
  readonly destinationServiceAccounts?: ArgoServiceAccount[];

  /**
   * Permit only clusters that are registered for this project.
   *
   * @default false
   */
  readonly permitOnlyProjectScopedClusters?: boolean;

  /**
   * The cluster-wide objects that Applications may deploy.
   *
   * @default - none
   */
  readonly clusterResourceWhitelist?: ArgoResourcePattern[];

  /**
   * The cluster-wide objects that they may not.
   *
   * @default - none
   */
  readonly clusterResourceBlacklist?: ArgoResourcePattern[];

  /**
   * The namespaced kinds that Applications may deploy.
   *
   * @default - all
   */
  readonly namespaceResourceWhitelist?: ArgoGroupKind[];

  /**
   * The namespaced kinds that they may not.
   *
   * @default - none
   */
  readonly namespaceResourceBlacklist?: ArgoGroupKind[];

  /**
   * Report objects that belong to no Application.
   *
   * @default - they are not reported
   */
  readonly orphanedResources?: ArgoOrphanedResources;

  /**
   * Roles with access to the project's Applications.
   *
   * @default - none
   */
  readonly roles?: ArgoProjectRole[];

  /**
   * Times at which syncs are allowed or denied.
   *
   * @default - always allowed
   */
  readonly syncWindows?: ArgoSyncWindow[];

  /**
   * GnuPG keys, one of which must have signed a synced commit.
   *
   * @default - commits need no signature
   */
  readonly signatureKeys?: ArgoSignatureKey[];

  /**
   * Signature rules by repository.
   *
   * @default - none
   */
  readonly sourceIntegrity?: ArgoSourceIntegrity;

  /**
   * Fields that others own, each from `ArgoField.fromPath`. The props give only their first value.
   *
   * @default - none
   */
  readonly externallyManaged?: ArgoField[];

  /**
   * Raw fields to merge into the `spec`, for those that are newer than this library. Null removes a field.
   *
   * @default - none
   */
  readonly overrides?: { [key: string]: any };
}
