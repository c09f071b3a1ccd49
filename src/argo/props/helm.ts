/** A Helm parameter exactly as Argo CD takes it. */
export interface ArgoHelmParameter {
  /** The value's path, in Helm's `--set` syntax. */
  readonly name: string;

  /** Argo CD substitutes variables such as `$ARGOCD_APP_NAME` in it, and Helm reads `{a,b}` as a list. */
  readonly value: string;

  /**
   * Pass it with `--set-string`.
   *
   * @default false
   */
  readonly forceString?: boolean;
}

/** How Argo CD renders a Helm chart. */
export interface ArgoHelmOptions {
  /**
   * Values, which win over `valueFiles`. Each keeps its type, and null (`HelmValue.UNSET`) removes a default. Anyone
   * who can read the Application can read them, so they are no place for a secret.
   *
   * @default - none
   */
  readonly values?: { [key: string]: any };

  /**
   * Strings, integers, booleans or null by Helm's `--set` path. They win over `values`, and each keeps its type and
   * text.
   *
   * @default - none
   */
  readonly parameters?: { [path: string]: any };

  /**
   * Parameters that are passed on without escaping, to use Argo CD's build environment.
   *
   * @default - none
   */
  readonly rawParameters?: ArgoHelmParameter[];

  /**
   * Files in the repository whose content becomes a value, by Helm's `--set` path.
   *
   * @default - none
   */
  readonly fileParameters?: { [path: string]: string };

  /**
   * Files of values in the repository. `$name/values.yaml` is a file of the source whose `ref` is `name`.
   *
   * @default - none
   */
  readonly valueFiles?: string[];

  /**
   * Skip those of `valueFiles` that do not exist.
   *
   * @default false
   */
  readonly ignoreMissingValueFiles?: boolean;

  /**
   * The release name that templates see.
   *
   * @default - the Application's name
   */
  readonly releaseName?: string;

  /**
   * The namespace that templates see.
   *
   * @default - the destination's namespace
   */
  readonly namespace?: string;

  /**
   * The Kubernetes version that templates see.
   *
   * @default - the destination cluster's
   */
  readonly kubeVersion?: string;

  /**
   * The API versions that templates see, as `group/version/Kind`.
   *
   * @default - the destination cluster's
   */
  readonly apiVersions?: string[];

  /**
   * Send the repository's credentials to every domain that its index names.
   *
   * @default false
   */
  readonly passCredentials?: boolean;

  /**
   * Leave out the chart's `crds/` folder.
   *
   * @default false
   */
  readonly skipCrds?: boolean;

  /**
   * Do not check the values against the chart's schema.
   *
   * @default false
   */
  readonly skipSchemaValidation?: boolean;

  /**
   * Leave out the chart's tests.
   *
   * @default false
   */
  readonly skipTests?: boolean;

  /**
   * The major version of Helm to render with, such as `v3`.
   *
   * @default - Argo CD's choice
   */
  readonly version?: string;
}
