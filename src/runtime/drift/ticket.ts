import { lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sha256 } from "../../core/hash";
import { ReleaseName } from "../../helm/release/ownership";
import { UpgradeRequest } from "../../helm/release/watched";
import { Call } from "../cluster/serve";

// The state holds a post-renderer's arguments, so they cannot carry credentials. The step before an upgrade leaves its
// own call in a private file, and the post-renderer takes it away a moment later.

export function leaveTicket(call: Call<UpgradeRequest>): void {
  writeFileSync(pathOf(call.request.provider, call.request.release), JSON.stringify(call), { flag: "wx", mode: 0o600 });
}

export function takeTicket(provider: string, release: ReleaseName): Call<UpgradeRequest> | undefined {
  const path = pathOf(provider, release);
  const file = lstatSync(path, { throwIfNoEntry: false });
  // The folder is shared, and a connection can name a program to run.
  if (!file?.isFile() || file.uid !== (process.getuid?.() ?? file.uid)) return undefined;
  const call: Call<UpgradeRequest> = JSON.parse(readFileSync(path, "utf8"));
  rmSync(path);
  return call;
}

function pathOf(provider: string, { namespace, name }: ReleaseName): string {
  const key = JSON.stringify([process.getuid?.(), process.cwd(), provider, namespace, name]);
  return join(tmpdir(), `cdktf-safe-helm-ticket-${sha256(key)}`);
}
