import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { notice } from "./notice";
import { errorCode } from "../../core/errors";
import { sha256 } from "../../core/hash";
import { writeAtomically } from "../../core/shared-files";

/** The archive with this digest, unless the cache lacks it or holds something else under its name. */
export function readCached(folder: string, digest: string): Buffer | undefined {
  const path = cachePath(folder, digest);
  try {
    const archive = readFileSync(path);
    if (sha256(archive) === digest) return archive;
    notice(`${path} is damaged, and will be replaced`);
  } catch {
    // A cache that cannot be read is an empty one.
  }
  return undefined;
}

/** Stores an archive. The synth has what it needs by now, so a read-only or full disk does not stop it. */
export function writeCached(folder: string, archive: Buffer): void {
  const path = cachePath(folder, sha256(archive));
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, archive);
  } catch (error) {
    notice(`cannot write the cache ${folder} (${errorCode(error)}); set SAFE_HELM_CACHE to a writable folder`);
  }
}

function cachePath(folder: string, digest: string): string {
  return join(folder, "sha256", `${digest}.tgz`);
}
