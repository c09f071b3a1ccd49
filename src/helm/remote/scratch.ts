import { closeSync, mkdtempSync, openSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeAbandoned } from "../../core/shared-files";

const PREFIX: string = "safe-helm-fetch-";

/** A folder that only this user can read, for the length of one fetch. */
export interface Scratch {
  readonly folder: string;
  /** Stores JSON that holds a login, and returns a path from which a child process can read it. */
  secretFile(content: object): string;
}

export function withScratch<T>(work: (scratch: Scratch) => T): T {
  const parent = process.env.TMPDIR || tmpdir();
  const folder = mkdtempSync(join(parent, PREFIX));
  const descriptors: number[] = [];
  const secretFile = (content: object): string => {
    const path = join(folder, `secret-${descriptors.length}.json`);
    const descriptor = openSync(path, "wx", 0o600);
    descriptors.push(descriptor);
    // No cleanup runs when a synth is interrupted, so where it can, the file loses its name before it gets its content.
    const unnamed = descriptorPath(descriptor);
    if (unnamed) rmSync(path);
    writeFileSync(descriptor, JSON.stringify(content));
    return unnamed ?? path;
  };
  try {
    removeAbandoned(parent, PREFIX);
    return work({ folder, secretFile });
  } finally {
    descriptors.forEach((descriptor) => closeSync(descriptor));
    rmSync(folder, { recursive: true, force: true });
  }
}

function descriptorPath(descriptor: number): string | undefined {
  if (process.platform !== "linux") return undefined;
  // The folder is root's when node was given capabilities, and a child could then not look inside.
  if (statSync("/proc/self/fd", { throwIfNoEntry: false })?.uid !== process.geteuid!()) return undefined;
  return `${realpathSync("/proc/self")}/fd/${descriptor}`;
}
