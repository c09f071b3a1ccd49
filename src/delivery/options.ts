/** How Kubernetes objects reach the cluster. */
export enum Delivery {
  /** As a small generated Helm release. Its cluster and CRDs may be made in the same apply, and it plans quickly. */
  HELM = "HELM",

  /** As `kubernetes_manifest` resources. Plans show drift field by field, but need the cluster and the CRD. */
  MANIFEST = "MANIFEST",
}

/** What happens to objects in the cluster when they leave the stack. */
export enum RemovalPolicy {
  /** They stay. */
  RETAIN = "RETAIN",

  /** They are deleted. Deleting a CRD deletes every object of its kind. */
  DESTROY = "DESTROY",
}
