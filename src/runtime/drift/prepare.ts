import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Repair } from "./repair";
import { pick } from "../../core/tree";
import { findDrift } from "../../helm/release/drift";
import { createdAt, currentRevision, History, isPending, Revision } from "../../helm/release/history";
import { readLiveState, withoutHandEdits } from "../../helm/release/live-state";
import { withSubstitutes } from "../../helm/release/substitutes";
import { withoutAmbiguousLists } from "../../kube/compare/repeated-keys";
import { isBuiltIn } from "../../kube/metadata";
import { groupOf, KubeObject } from "../../kube/object";

const POLL_MILLISECONDS: number = 1000;

/** Clears the way for Helm. Returns whether there is a revision for it to upgrade. */
export async function prepare(repair: Repair): Promise<boolean> {
  const history = await clearPending(repair);
  const current = currentRevision(history);
  if (!current) return false;
  // First, so that the next plan knows if this is as far as the apply gets.
  const prepared = randomUUID();
  await repair.editRecord(history[0], { prepared });
  const manifest = await withSubstitutes(current.record().manifest, (old) => patchableFrom(repair, old));
  if (manifest !== current.record().manifest) await repair.editRecord(current, { manifest, prepared });
  if (!repair.request.isGenerated) await revertCustomResources(repair, history, current);
  return true;
}

/** A pending revision that is younger than the timeout may belong to an apply that is still running. */
async function clearPending(repair: Repair): Promise<History> {
  const { timeout, isGenerated } = repair.request;
  for (let looks = 0; ; looks++) {
    const history = await repair.history();
    const [last] = history;
    if (!isPending(last)) return history;
    // The server rounds the time down to a second.
    const left = createdAt(last) + (timeout + 1) * 1000 - Date.now();
    if (left > 0) {
      if (looks === 0) {
        console.log(`Revision ${last.number} is ${last.status}; waiting up to ${Math.ceil(left / 1000)} s.`);
      }
      await sleep(Math.min(left, POLL_MILLISECONDS));
    } else if (isGenerated && history.length === 1) {
      // Only an install adopts objects, and the provider would retry a failed one as an upgrade.
      await repair.writer.delete(last.stored);
    } else {
      // As failed, it still tells what the attempt added.
      await repair.editRecord(last, { status: "failed" });
    }
  }
}

/** Helm gives up on an old manifest with a kind that is not served, and misreads one with an ambiguous list. */
async function patchableFrom({ api }: Repair, old: KubeObject): Promise<KubeObject | undefined> {
  if ((await api.isNamespaced(old)) !== undefined) return withoutAmbiguousLists(old);
  for (const served of await api.apiVersions()) {
    if (!served.endsWith(`/${old.kind}`)) continue;
    // Under a version that is served, Helm can still delete the object if the chart has dropped it.
    const apiVersion = served.slice(0, -old.kind.length - 1);
    const stub = { apiVersion, kind: old.kind, metadata: pick(old.metadata, "name", "namespace") };
    if (groupOf(stub) === groupOf(old)) return stub;
  }
  return undefined;
}

/** Helm patches these without looking at them. Hooks and the wait should not meet the edit, so it goes first. */
async function revertCustomResources(repair: Repair, history: History, current: Revision): Promise<void> {
  const { api, writer, rules } = repair;
  for (const drift of findDrift(await readLiveState(api, history, [], rules))) {
    if (drift.type !== "edited" || isBuiltIn(drift.stored)) continue;
    await writer.update(drift.stored, async (live) => {
      const reverted = await withoutHandEdits(api, current, drift.stored, live, rules);
      // The new manifest may mend what the old one cannot.
      return reverted?.isRefused ? undefined : reverted?.object;
    });
  }
}
