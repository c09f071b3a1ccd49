import { valueAt } from "../../core/value";
import { isWorkload } from "../../kube/health/workload";
import { groupKindOf, KubeObject } from "../../kube/object";

/**
 * Whether Helm would wait for nothing in a set but claims, of which one may bind only when a Pod uses it. That Pod is
 * not in the set, and is most likely applied after it.
 */
export function awaitsOnlyClaims(objects: readonly KubeObject[]): boolean {
  const mayNeedConsumer = (object: KubeObject): boolean =>
    groupKindOf(object) === "PersistentVolumeClaim" &&
    !valueAt(object, ["spec", "volumeName"]) &&
    valueAt(object, ["spec", "storageClassName"]) !== "";
  const isAwaited = (object: KubeObject): boolean =>
    (isWorkload(object) && object.kind !== "Job") ||
    ["Pod", "ReplicationController"].includes(groupKindOf(object)) ||
    (groupKindOf(object) === "Service" && valueAt(object, ["spec", "type"]) === "LoadBalancer");
  return objects.some(mayNeedConsumer) && !objects.some(isAwaited);
}
