import { conditionOf, isStale, NOT_OBSERVED, trueCondition, withDetails } from "./conditions";
import { Problem, progressing, refusedPods } from "./problem";
import { count, flag, listOf, named, optional, struct, text } from "../../core/shapes";
import { nameOf } from "../metadata";
import { groupKindOf, KubeObject } from "../object";

const WORKLOAD = struct({
  spec: struct({
    replicas: optional(count),
    paused: flag,
    suspend: flag,
    updateStrategy: struct({ type: text, rollingUpdate: struct({ partition: count }) }),
    selector: struct({ matchLabels: named(text) }),
  }),
  status: struct({
    observedGeneration: count,
    replicas: count,
    readyReplicas: count,
    updatedReplicas: count,
    desiredNumberScheduled: count,
    updatedNumberScheduled: count,
    numberReady: count,
  }),
});
const OWNED = struct({ metadata: struct({ ownerReferences: listOf(struct({ kind: text, name: text })) }) });

/** Whether an object's controller runs Pods for it. */
export function isWorkload(object: KubeObject): boolean {
  return /^((Deployment|StatefulSet|DaemonSet|ReplicaSet)\.apps|Job\.batch)$/.test(groupKindOf(object));
}

/** What keeps a workload's rollout from being complete, or a Job from having succeeded. */
export function workloadProblem(workload: KubeObject): Problem | undefined {
  if (workload.kind === "Job") return jobProblem(workload);
  const { spec, status } = WORKLOAD.parse(workload);
  if (status.observedGeneration === 0 || isStale(workload)) return progressing(NOT_OBSERVED);
  const refusal = trueCondition(workload, "ReplicaFailure");
  if (refusal) return refusedPods(refusal.message);

  const [wanted, ready, updated] =
    workload.kind === "DaemonSet"
      ? [status.desiredNumberScheduled, status.numberReady, status.updatedNumberScheduled]
      : [spec.replicas ?? 1, status.readyReplicas, status.updatedReplicas];
  const rolls = workload.kind !== "ReplicaSet" && spec.updateStrategy.type !== "OnDelete" && !spec.paused;
  const toUpdate = rolls ? wanted - spec.updateStrategy.rollingUpdate.partition : 0;
  // The Pods of the version before stay ready while the new ones fail.
  const old = workload.kind === "Deployment" && rolls ? status.replicas - updated : 0;
  if (ready >= wanted && updated >= toUpdate && old <= 0) return undefined;
  const message =
    ready < wanted
      ? `${ready} of ${wanted} Pods are ready`
      : updated < toUpdate
        ? `${updated} of ${toUpdate} Pods are up to date`
        : "Pods of the version before are still running";
  const isOverdue = conditionOf(workload, "Progressing")?.reason === "ProgressDeadlineExceeded";
  return isOverdue
    ? { reason: "failed", message: `its progress deadline has passed: ${message}` }
    : progressing(message);
}

function jobProblem(job: KubeObject): Problem | undefined {
  const failure = trueCondition(job, "Failed") ?? trueCondition(job, "FailureTarget");
  if (failure) return { reason: "failed", message: withDetails(failure.reason, failure.message) };
  return trueCondition(job, "Complete") || WORKLOAD.parse(job).spec.suspend
    ? undefined
    : progressing("it has not finished");
}

/** A label selector that finds at least a workload's Pods. */
export function podSelectorOf(workload: KubeObject): string {
  return [...WORKLOAD.parse(workload).spec.selector.matchLabels].map((label) => label.join("=")).join(",");
}

/** Labels do not tell, as a chart often gives its hooks those of its Deployment. */
export function isPodOf(pod: KubeObject, workload: KubeObject): boolean {
  return OWNED.parse(pod).metadata.ownerReferences.some(({ kind, name }) =>
    workload.kind === "Deployment"
      ? kind === "ReplicaSet" && name.replace(/-[^-]+$/, "") === nameOf(workload)
      : kind === workload.kind && name === nameOf(workload),
  );
}
