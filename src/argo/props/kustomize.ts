/** The objects that a Kustomize patch applies to. */
export interface ArgoKustomizeTarget {
  /**
   * Their API group.
   *
   * @default - any
   */
  readonly group?: string;

  /**
   * Their API version.
   *
   * @default - any
   */
  readonly version?: string;

  /**
   * Their kind.
   *
   * @default - any
   */
  readonly kind?: string;

  /**
   * Their name, as a regular expression.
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
   * A selector on their labels, such as `tier=web`.
   *
   * @default - any
   */
  readonly labelSelector?: string;

  /**
   * A selector on their annotations.
   *
   * @default - any
   */
  readonly annotationSelector?: string;
}

/** A strategic merge patch or a JSON patch. */
export interface ArgoKustomizePatch {
  /**
   * The patch's text.
   *
   * @default - the content of `path`
   */
  readonly patch?: string;

  /**
   * A file in the repository that holds the patch.
   *
   * @default - `patch` holds it
   */
  readonly path?: string;

  /**
   * What to patch.
   *
   * @default - the object that the patch names
   */
  readonly target?: ArgoKustomizeTarget;

  /**
   * Kustomize's patch options, such as `allowNameChange`.
   *
   * @default - none
   */
  readonly options?: { [name: string]: boolean };
}

/** The replica count of one workload. */
export interface ArgoKustomizeReplicas {
  /** The Deployment's or StatefulSet's name. */
  readonly name: string;

  /** How many replicas it has. */
  readonly count: number;
}

/** How Argo CD runs Kustomize. */
export interface ArgoKustomizeOptions {
  /**
   * Image overrides, as `name:tag` or `old=new:tag`.
   *
   * @default - none
   */
  readonly images?: string[];

  /**
   * Replica overrides.
   *
   * @default - none
   */
  readonly replicas?: ArgoKustomizeReplicas[];

  /**
   * Patches to add to the kustomization.
   *
   * @default - none
   */
  readonly patches?: ArgoKustomizePatch[];

  /**
   * Components to add to the kustomization, as relative paths.
   *
   * @default - none
   */
  readonly components?: string[];

  /**
   * Skip those of `components` that do not exist.
   *
   * @default false
   */
  readonly ignoreMissingComponents?: boolean;

  /**
   * Text to put before every object's name.
   *
   * @default - none
   */
  readonly namePrefix?: string;

  /**
   * Text to put after every object's name.
   *
   * @default - none
   */
  readonly nameSuffix?: string;

  /**
   * The namespace to put every object in.
   *
   * @default - the kustomization's own
   */
  readonly namespace?: string;

  /**
   * Labels for every object.
   *
   * @default - none
   */
  readonly commonLabels?: { [key: string]: string };

  /**
   * Let `commonLabels` overwrite the kustomization's.
   *
   * @default false
   */
  readonly forceCommonLabels?: boolean;

  /**
   * Keep `commonLabels` out of selectors and pod templates.
   *
   * @default false
   */
  readonly labelWithoutSelector?: boolean;

  /**
   * With `labelWithoutSelector`, still label pod templates.
   *
   * @default false
   */
  readonly labelIncludeTemplates?: boolean;

  /**
   * Annotations for every object.
   *
   * @default - none
   */
  readonly commonAnnotations?: { [key: string]: string };

  /**
   * Let `commonAnnotations` overwrite the kustomization's.
   *
   * @default false
   */
  readonly forceCommonAnnotations?: boolean;

  /**
   * Substitute Argo CD's build environment in `commonAnnotations`.
   *
   * @default false
   */
  readonly commonAnnotationsEnvsubst?: boolean;

  /**
   * The Kubernetes version that inflated Helm charts see.
   *
   * @default - the destination cluster's
   */
  readonly kubeVersion?: string;

  /**
   * The API versions that inflated Helm charts see.
   *
   * @default - the destination cluster's
   */
  readonly apiVersions?: string[];

  /**
   * One of the Kustomize versions that are registered in Argo CD.
   *
   * @default - the one that Argo CD ships
   */
  readonly version?: string;
}
