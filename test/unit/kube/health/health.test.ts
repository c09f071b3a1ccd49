import { podDiagnoses, withRefusal } from "../../../../src/kube/health/diagnose";
import { eventsAbout } from "../../../../src/kube/health/events";
import { problemOf } from "../../../../src/kube/health/object";
import { secretNamesOf } from "../../../../src/kube/health/pod";

function object(type: string, status: object = {}, spec: object = {}, metadata: object = {}): any {
  const [apiVersion, kind] = type.split(" ");
  return { apiVersion, kind, metadata: { name: "web", generation: 2, ...metadata }, spec, status };
}
const apps = (kind: string, status: object, spec: object = {}) =>
  object(`apps/v1 ${kind}`, { observedGeneration: 2, ...status }, { replicas: 2, ...spec });
const when = (type: string, status: string, more: object = {}) => ({ conditions: [{ type, status, ...more }] });
const pod = (phase: string, container: object, list = "containerStatuses") =>
  object("v1 Pod", { phase, [list]: [{ name: "app", image: "app:1", ...container }] });
const waiting = (reason: string) => ({ state: { waiting: { reason } } });
const exited = (exitCode: number, reason = "Error") => ({ terminated: { exitCode, reason } });
const application = (health: string, sync: string, more: object = {}) =>
  object("argoproj.io/v1alpha1 Application", { health: { status: health }, sync: { status: sync }, ...more });
const all = { replicas: 2, readyReplicas: 2, updatedReplicas: 2 };

test.each([
  [object("v1 ConfigMap")],
  [apps("Deployment", all)],
  [apps("Deployment", {}, { replicas: 0 })],
  [apps("Deployment", { ...all, updatedReplicas: 0 }, { paused: true })],
  [apps("StatefulSet", { ...all, updatedReplicas: 1 }, { updateStrategy: { rollingUpdate: { partition: 1 } } })],
  [apps("StatefulSet", { ...all, updatedReplicas: 0 }, { updateStrategy: { type: "OnDelete" } })],
  [apps("DaemonSet", { desiredNumberScheduled: 0 })],
  [object("batch/v1 Job", when("Complete", "True"))],
  [object("v1 Pod", { phase: "Succeeded" })],
  [object("v1 Pod", { phase: "Running", ...when("Ready", "True") })],
  [object("v1 Service", {}, { type: "ClusterIP" })],
  [object("v1 Service", { loadBalancer: { ingress: [{ ip: "192.0.2.1" }] } }, { type: "LoadBalancer" })],
  [object("a.io/v1 Deployment")],
  [object("a.io/v1 Certificate", when("Ready", "True"))],
  [application("Healthy", "Synced", { conditions: [{ type: "OrphanedResourceWarning" }] })],
])("%j is ready", (live) => expect(problemOf(live)).toBeUndefined());

test.each([
  ["progressing: its controller has not seen the latest change", apps("Deployment", { ...all, observedGeneration: 1 })],
  ["progressing: 1 of 2 Pods are ready", apps("StatefulSet", { ...all, readyReplicas: 1 })],
  ["progressing: 1 of 2 Pods are up to date", apps("Deployment", { ...all, replicas: 3, updatedReplicas: 1 })],
  ["progressing: Pods of the version before are still running", apps("Deployment", { ...all, replicas: 3 })],
  ["progressing: 2 of 3 Pods are ready", apps("DaemonSet", { desiredNumberScheduled: 3, numberReady: 2 })],
  [
    "failed: its progress deadline has passed: 0 of 2 Pods are ready",
    apps("Deployment", when("Progressing", "False", { reason: "ProgressDeadlineExceeded" })),
  ],
  [
    "quota: exceeded quota: cpu",
    apps("Deployment", when("ReplicaFailure", "True", { message: "exceeded quota: cpu" })),
  ],
  [
    "pods-refused: violates PodSecurity",
    apps("Deployment", when("ReplicaFailure", "True", { message: "violates PodSecurity" })),
  ],
  ["failed: DeadlineExceeded", object("batch/v1 Job", when("Failed", "True", { reason: "DeadlineExceeded" }))],
  ["image-pull: container app cannot pull app:1", pod("Pending", waiting("ErrImagePull"))],
  [
    "image-pull: container app cannot pull app:1",
    pod("Pending", waiting("ImageInspectError"), "initContainerStatuses"),
  ],
  ["cannot-start: container app: CreateContainerConfigError", pod("Pending", waiting("CreateContainerConfigError"))],
  [
    "crash-loop: container app exited with 137 (OOMKilled), after 3 restarts",
    pod("Running", { restartCount: 3, lastState: exited(137, "OOMKilled") }),
  ],
  ["failed: container app exited with 2 (Error)", pod("Failed", { state: exited(2) })],
  [
    "failed: Evicted: low on memory",
    object("v1 Pod", { phase: "Failed", reason: "Evicted", message: "low on memory" }),
  ],
  ["progressing: it is Pending", pod("Pending", { state: exited(0, "Completed") }, "initContainerStatuses")],
  ["progressing: container app is running, but not ready", pod("Running", {})],
  ["progressing: its load balancer has no address", object("v1 Service", {}, { type: "LoadBalancer" })],
  ["progressing: it is being deleted", object("v1 ConfigMap", {}, {}, { deletionTimestamp: "2030-01-01T00:00:00Z" })],
  ["not-ready: Ready is False: Pending", object("a.io/v1 Certificate", when("Ready", "False", { reason: "Pending" }))],
  [
    "not-ready: Established is False",
    object("apiextensions.k8s.io/v1 CustomResourceDefinition", when("Established", "False")),
  ],
  ["progressing: Argo CD has not reported on it", object("argoproj.io/v1alpha1 Application")],
  ["progressing: it is OutOfSync and Healthy", application("Healthy", "OutOfSync")],
  ["failed: it is Synced and Degraded", application("Degraded", "Synced")],
  [
    "failed: it is OutOfSync and Missing: denied",
    application("Missing", "OutOfSync", { operationState: { phase: "Failed", message: "denied" } }),
  ],
  [
    "failed: ComparisonError: no such chart",
    application("Healthy", "Unknown", { conditions: [{ type: "ComparisonError", message: "no such chart" }] }),
  ],
  ["failed: ErrorOccurred is True", object("argoproj.io/v1alpha1 ApplicationSet", when("ErrorOccurred", "True"))],
])("%s", (expected, live) => {
  const { reason, message } = problemOf(live)!;
  expect(`${reason}: ${message}`).toBe(expected);
});

test("a pending claim is ready only while it waits for its first consumer", () => {
  const claim = (annotations = {}) => object("v1 PersistentVolumeClaim", { phase: "Pending" }, {}, { annotations });
  const late = { ...object("storage.k8s.io/v1 StorageClass"), volumeBindingMode: "WaitForFirstConsumer" };
  const consumed = claim({ "volume.kubernetes.io/selected-node": "a" });
  const problems = [problemOf(claim(), late), problemOf(claim()), problemOf(consumed, late)];
  expect(problems.map((one) => one?.reason)).toEqual([undefined, "progressing", "progressing"]);
});

test("the log of a container that is backing off is that of its run before", () => {
  const logs = [waiting("CrashLoopBackOff"), { state: exited(1) }].map((one) => problemOf(pod("Running", one))!.log);
  expect(logs.map((log) => log!.previous)).toEqual([true, false]);
});

test("a workload is shown with its newest Pod for each reason, and with no one else's", () => {
  const owned = (live: any, name: string, day: number, owner = "ReplicaSet web-5d4f") => {
    const [kind, ownerName] = owner.split(" ");
    return {
      ...live,
      metadata: { name, creationTimestamp: `2030-01-0${day}T00:00:00Z`, ownerReferences: [{ kind, name: ownerName }] },
    };
  };
  const pulling = pod("Pending", waiting("ErrImagePull"));
  const pods = [
    owned(pulling, "older", 1),
    owned(pulling, "newer", 2),
    owned(pulling, "hook", 3, "Job web"),
    owned(pulling, "neighbour", 4, "ReplicaSet web-admin-5d4f"),
    owned(object("v1 Pod", { phase: "Failed", reason: "Evicted" }), "evicted", 5),
  ];
  expect(podDiagnoses(apps("Deployment", {}), pods)).toMatchObject([
    { object: { metadata: { name: "newer" } }, alike: 1 },
  ]);
});

test("events are those of this very object, in order, and only the last attempt to create Pods counts", () => {
  const event = (uid: string, reason: string, time: object): any => ({
    involvedObject: { uid },
    reason,
    message: "exceeded quota",
    ...time,
  });
  const events = eventsAbout(object("batch/v1 Job", {}, {}, { uid: "a" }), [
    event("a", "SuccessfulCreate", { eventTime: "2030-01-02T00:00:00.123456Z" }),
    event("b", "FailedCreate", { lastTimestamp: "2030-01-03T00:00:00Z" }),
    event("a", "FailedCreate", { lastTimestamp: "2030-01-01T00:00:00Z" }),
  ]);
  const reasonAfter = (count: number) =>
    withRefusal({ reason: "progressing", message: "" }, events.slice(0, count)).reason;
  expect([events.length, reasonAfter(1), reasonAfter(2)]).toEqual([2, "quota", "progressing"]);
});

test("every way in which a Pod reads a Secret is found", () => {
  const spec = {
    initContainers: [{ env: [{ name: "A", valueFrom: { secretKeyRef: { name: "a" } } }] }],
    containers: [{ envFrom: [{ secretRef: { name: "b" } }, { configMapRef: { name: "no" } }] }],
    volumes: [{ secret: { secretName: "c" } }, { projected: { sources: [{ secret: { name: "d" } }] } }],
  };
  expect(secretNamesOf(object("v1 Pod", {}, spec))).toEqual(["a", "b", "c", "d"]);
});
