import { declaredIn } from "./declared";
import { currentRevision, History, Revision } from "./history";
import { ObjectSet, storedObjects } from "./objects";
import { KubeApi } from "../../kube/api";
import { equalButForBookkeeping, withoutBookkeeping } from "../../kube/compare/bookkeeping";
import { Reverted, revertHandEdits } from "../../kube/compare/hand-edits";
import { KubeObject } from "../../kube/object";

/** A release as the cluster has it now. `findDrift` needs nothing else. */
export interface LiveState {
  readonly history: History;
  /** Those of the current revision. */
  readonly objects: readonly LiveObject[];
  /** The manifest of a later revision, which failed or is pending. */
  readonly attempted?: ObjectSet;
  /** If the current revision is a manual one, the manifest that Terraform last deployed. */
  readonly beforeManual?: ObjectSet;
}

export interface LiveObject {
  /** As the manifest has it. */
  readonly stored: KubeObject;
  readonly live?: KubeObject;
  /** The live object without its hand edits, if it has any. */
  readonly reverted?: Reverted;
  /** Whether what looks like an edit is what the attempted revision declares. */
  readonly isAsAttempted?: boolean;
}

/** Reads each object of a release, and asks the server about those that seem to differ from the manifest. */
export async function readLiveState(
  api: KubeApi,
  history: History,
  comingCrds: readonly KubeObject[] = [],
): Promise<LiveState> {
  const current = currentRevision(history);
  if (!current) return { history, objects: [] };
  const objectsOf = (revision: Revision): Promise<ObjectSet> => storedObjects(api, revision, comingCrds);
  const deployed = await objectsOf(current);
  const attempted = history[0] === current ? undefined : await objectsOf(history[0]);
  const objects = [...deployed].map(async ([identity, stored]): Promise<LiveObject> => {
    const live = await api.get(stored);
    const reverted = live && (await withoutHandEdits(api, current, stored, live));
    const other = attempted?.get(identity);
    const isAsAttempted = reverted && other && !(await withoutHandEdits(api, history[0], other, live));
    return { stored, live, reverted, isAsAttempted };
  });
  const read = await Promise.all(objects);
  const ours = current.manual && history.find(({ manual, status }) => !manual && status === "superseded");
  return { history, objects: read, attempted, beforeManual: ours ? await objectsOf(ours) : undefined };
}

async function withoutHandEdits(
  api: KubeApi,
  revision: Revision,
  stored: KubeObject,
  live: KubeObject,
): Promise<Reverted | undefined> {
  const reverted = revertHandEdits(withoutBookkeeping(declaredIn(revision.record(), stored, live)), live);
  if (equalButForBookkeeping(reverted.object, live)) return undefined;
  // The server fills in defaults, prunes unknown fields and runs its webhooks, so only it can say what really differs.
  const object = (await api.dryRun(reverted.object, live)).object ?? reverted.object;
  return equalButForBookkeeping(object, live) ? undefined : { ...reverted, object };
}
