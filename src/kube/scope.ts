/** The kinds of Kubernetes itself that have no namespace. */
const CLUSTER_WIDE: ReadonlySet<string> = new Set([
  "APIService.apiregistration.k8s.io",
  "CSIDriver.storage.k8s.io",
  "CSINode.storage.k8s.io",
  "CertificateSigningRequest.certificates.k8s.io",
  "ClusterRole.rbac.authorization.k8s.io",
  "ClusterRoleBinding.rbac.authorization.k8s.io",
  "CustomResourceDefinition.apiextensions.k8s.io",
  "DeviceClass.resource.k8s.io",
  "FlowSchema.flowcontrol.apiserver.k8s.io",
  "IPAddress.networking.k8s.io",
  "IngressClass.networking.k8s.io",
  "MutatingWebhookConfiguration.admissionregistration.k8s.io",
  "Namespace",
  "Node",
  "PersistentVolume",
  "PriorityClass.scheduling.k8s.io",
  "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io",
  "ResourceSlice.resource.k8s.io",
  "RuntimeClass.node.k8s.io",
  "ServiceCIDR.networking.k8s.io",
  "StorageClass.storage.k8s.io",
  "ValidatingAdmissionPolicy.admissionregistration.k8s.io",
  "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io",
  "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
  "VolumeAttachment.storage.k8s.io",
  "VolumeAttributesClass.storage.k8s.io",
]);

/** Groups that are complete above, since no CRD can join them. Argo CD's own kinds are namespaced too. */
const NAMESPACED: RegExp =
  /^\w+(\.(\w+|(rbac\.authorization|networking)\.k8s\.io))?$|^(Application|ApplicationSet|AppProject)\.argoproj\.io$/;

/** Whether a kind, given with its group, has a namespace, as far as that is known without a cluster. */
export function scopeOf(groupKind: string): "cluster" | "namespace" | "unknown" {
  if (CLUSTER_WIDE.has(groupKind)) return "cluster";
  return NAMESPACED.test(groupKind) ? "namespace" : "unknown";
}
