import { chmodSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { asText } from "./arguments";
import { runPatches } from "./patches";
import { pipeThrough } from "./pipe";
import { ExecutableStep, Step } from "./steps";

/** Runs a step in a private folder, so that releases do not share scratch files and no manifest stays on disk. */
export function runStep(step: Step, manifests: Buffer): Buffer {
  const scratch = mkdtempSync(join(tmpdir(), "safe-helm-"));
  try {
    const output =
      step.type === "patches" ? runPatches(step, manifests, scratch) : runExecutable(step, manifests, scratch);
    // Helm would take this as a release with no objects, and delete them all.
    if (output.toString().trim() === "" && manifests.toString().trim() !== "") {
      throw new Error("it printed nothing; a post-renderer must print every manifest on its standard output");
    }
    return output;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function runExecutable(step: ExecutableStep, manifests: Buffer, scratch: string): Buffer {
  if (step.folder) cpSync(step.folder, scratch, { recursive: true });
  for (const file of step.executables ?? []) chmodSync(join(scratch, file), 0o755);
  const program = step.program.startsWith("./") ? join(scratch, step.program) : step.program;
  return pipeThrough(program, step.args.map(asText), manifests, scratch);
}
