/** A condition on one label. */
export interface ArgoLabelExpression {
  /** The label. */
  readonly key: string;

  /** `In`, `NotIn`, `Exists` or `DoesNotExist`. */
  readonly operator: string;

  /**
   * The values for `In` and `NotIn`.
   *
   * @default - none
   */
  readonly values?: string[];
}

/** A Kubernetes label selector. All of its conditions must hold. */
export interface ArgoLabelSelector {
  /**
   * Labels with their values.
   *
   * @default - none
   */
  readonly matchLabels?: { [key: string]: string };

  /**
   * Further conditions.
   *
   * @default - none
   */
  readonly matchExpressions?: ArgoLabelExpression[];
}

/** What every generator takes. */
export interface ArgoGeneratorOptions {
  /**
   * Keeps only the parameter sets that match. Argo CD calls it `selector`.
   *
   * @default - all are kept
   */
  readonly postSelector?: ArgoLabelSelector;

  /**
   * Raw fields to merge into the generator, such as `template` or `elementsYaml`. Null removes a field.
   *
   * @default - none
   */
  readonly overrides?: { [key: string]: any };
}

/** Options for a generator of the clusters that Argo CD knows. */
export interface ArgoClusterGeneratorOptions extends ArgoGeneratorOptions {
  /**
   * Selects clusters by the labels of their Secrets.
   *
   * @default - all clusters
   */
  readonly selector?: ArgoLabelSelector;

  /**
   * Further parameters, under `values`.
   *
   * @default - none
   */
  readonly values?: { [key: string]: string };

  /**
   * Give one parameter set that lists all the clusters.
   *
   * @default false
   */
  readonly flatList?: boolean;
}

/** Paths in a git repository. */
export interface ArgoGitPath {
  /** A glob of the paths. */
  readonly path: string;

  /**
   * Leave these paths out.
   *
   * @default false
   */
  readonly exclude?: boolean;
}

/** Options for a generator of the folders, or of the files, in a git repository. */
export interface ArgoGitGeneratorOptions extends ArgoGeneratorOptions {
  /** The repository's URL, without credentials. */
  readonly repoUrl: string;

  /**
   * A branch, tag or commit.
   *
   * @default "HEAD"
   */
  readonly revision?: string;

  /**
   * Folders, each of which gives a parameter set.
   *
   * @default - none, which needs `files`
   */
  readonly directories?: ArgoGitPath[];

  /**
   * JSON or YAML files that hold parameter sets.
   *
   * @default - none, which needs `directories`
   */
  readonly files?: ArgoGitPath[];

  /**
   * A prefix for the `path` parameters, which tells two git generators in a matrix apart.
   *
   * @default - none
   */
  readonly pathParamPrefix?: string;

  /**
   * How often to look for changes.
   *
   * @default 180
   */
  readonly requeueAfterSeconds?: number;

  /**
   * Further parameters, under `values`.
   *
   * @default - none
   */
  readonly values?: { [key: string]: string };
}

/** Options for a generator that merges others. */
export interface ArgoMergeGeneratorOptions extends ArgoGeneratorOptions {
  /** The parameters by which sets are matched. */
  readonly mergeKeys: string[];
}
