import { fail } from "../../core/errors";
import { KubeApi, Transport } from "../../kube/api";
import { annotationOf, annotationsOf, withMetadata } from "../../kube/metadata";
import { KubeObject } from "../../kube/object";

/** Tells later plans that this program waits for an Application; see src/argo/first-wait.ts. */
export async function markApplication(api: KubeApi, send: Transport, target: KubeObject, mark: string): Promise<void> {
  const live = await api.get(target);
  if (!live || annotationOf(live, mark)) return;
  const { status } = await send({
    method: "PUT",
    path: (await api.pathOf(live))!,
    body: withMetadata(live, { annotations: { ...annotationsOf(live), [mark]: "true" } }),
  });
  // Argo CD wrote first. After any other refusal the wait can go on, and the provider waits from the next apply on.
  if (status === 409) fail("it changed while it was being annotated", "apply again");
}
