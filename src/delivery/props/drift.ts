/** What a plan does about changes that were made to a Helm release or its objects outside Terraform. */
export enum DriftPolicy {
  /** It does not look. */
  IGNORE = "IGNORE",

  /** It warns, and names each object and field. Terraform's runner needs `node`. */
  REPORT = "REPORT",

  /** It plans an upgrade that mends them, and each upgrade delivers what Helm's patch would miss. Needs `node`. */
  REPAIR = "REPAIR",
}

/** Objects, or fields of objects, that others may change. */
export interface IgnoredDrift {
  /**
   * A kind, such as `Deployment` or `Certificate.cert-manager.io`.
   *
   * @default - any
   */
  readonly kind?: string;

  /**
   * The object's name.
   *
   * @default - any
   */
  readonly name?: string;

  /**
   * The object's namespace.
   *
   * @default - any
   */
  readonly namespace?: string;

  /**
   * Paths, such as `spec.replicas`, `metadata.labels["a.io/b"]` or `spec.template.spec.containers[name=web].image`.
   *
   * @default - the whole object, and its deletion
   */
  readonly fields?: string[];
}

/** An object that may be deleted and created again. */
export interface RecreatableObject {
  /** Its kind, such as `Job` or `Job.batch`. */
  readonly kind: string;

  /** Its name. */
  readonly name: string;

  /**
   * Its namespace.
   *
   * @default - any
   */
  readonly namespace?: string;
}
