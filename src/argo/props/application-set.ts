import { ArgoApplicationSpec } from "./application";
import { ArgoLabelExpression } from "./generator";
import { ArgoMetadata, ArgoObjectOptions } from "./object";
import { ArgoField } from "../field";
import { ArgoGenerator } from "../generator";

/** The Application to make for each parameter set. Its text may hold `{{...}}` placeholders. */
export interface ArgoApplicationTemplate extends ArgoApplicationSpec, ArgoMetadata {
  /** The Application's name, which must differ between parameter sets. */
  readonly name: string;

  /**
   * Finalizers of your own.
   *
   * @default - none
   */
  readonly finalizers?: string[];
}

/** What a set may do to its Applications. */
export enum ArgoApplicationsSync {
  /** Create them. */
  CREATE_ONLY = "create-only",

  /** Create and update them. */
  CREATE_UPDATE = "create-update",

  /** Create and delete them. */
  CREATE_DELETE = "create-delete",

  /** Create, update and delete them. */
  SYNC = "sync",
}

/** Metadata of the Applications that the set leaves as it finds it. */
export interface ArgoPreservedFields {
  /**
   * The labels' keys.
   *
   * @default - none
   */
  readonly labels?: string[];

  /**
   * The annotations' keys.
   *
   * @default - none
   */
  readonly annotations?: string[];
}

/** Fields of the Applications that the set leaves as it finds them. */
export interface ArgoIgnoreApplicationDifference {
  /**
   * The Application's name.
   *
   * @default - all of them
   */
  readonly name?: string;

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
}

/** One step of a rolling sync. */
export interface ArgoRolloutStep {
  /** Selects the step's Applications by their labels. */
  readonly matchExpressions: ArgoLabelExpression[];

  /**
   * How many of them sync at once, such as `2` or `25%`.
   *
   * @default "100%"
   */
  readonly maxUpdate?: string;
}

/** Syncs the Applications group by group. Argo CD must have progressive syncs turned on. */
export interface ArgoRollingSync {
  /** The groups, in order. */
  readonly steps: ArgoRolloutStep[];

  /**
   * Delete the groups in the opposite order.
   *
   * @default false
   */
  readonly reverseDeletion?: boolean;
}

/** Props for `ArgoApplicationSet`. */
export interface ArgoApplicationSetProps extends ArgoObjectOptions {
  /** What gives the parameter sets. */
  readonly generators: ArgoGenerator[];

  /** The Application to make for each. */
  readonly template: ArgoApplicationTemplate;

  /**
   * A Go template of a patch for each Application, for fields that are not text. Needs `goTemplate`.
   *
   * @default - none
   */
  readonly templatePatch?: string;

  /**
   * Read placeholders as Go templates, `{{.name}}`, and not as plain `{{name}}`.
   *
   * @default false
   */
  readonly goTemplate?: boolean;

  /**
   * Options such as `missingkey=error`. Needs `goTemplate`.
   *
   * @default - none
   */
  readonly goTemplateOptions?: string[];

  /**
   * Delete an Application's workloads when the set is deleted or renamed, or no longer generates that Application.
   *
   * @default false
   */
  readonly cascadeDelete?: boolean;

  /**
   * What the set may do to its Applications, where Argo CD lets sets choose.
   *
   * @default - the controller's policy
   */
  readonly applicationsSync?: ArgoApplicationsSync;

  /**
   * Fields of the generated Applications that others own. They are added to `ignoreApplicationDifferences`.
   *
   * @default - none
   */
  readonly externallyManaged?: ArgoField[];

  /**
   * Fields of the Applications that the set leaves as it finds them.
   *
   * @default - none
   */
  readonly ignoreApplicationDifferences?: ArgoIgnoreApplicationDifference[];

  /**
   * Labels and annotations of the Applications that the set leaves as it finds them.
   *
   * @default - none
   */
  readonly preservedFields?: ArgoPreservedFields;

  /**
   * Sync the Applications group by group.
   *
   * @default - all at once
   */
  readonly rollingSync?: ArgoRollingSync;

  /**
   * Honour the `postSelector` of nested generators, as Argo CD 3 always does.
   *
   * @default false
   */
  readonly applyNestedSelectors?: boolean;

  /**
   * Raw fields to merge into the `spec`, for those that are newer than this library. Null removes a field.
   *
   * @default - none
   */
  readonly overrides?: { [key: string]: any };
}
