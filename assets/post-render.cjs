// @ts-check
// The program that Helm runs for a chain of post-renderers. It needs only the files that are staged with it, because it
// runs from the stack's folder, wherever that has been copied.
"use strict";
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pipeThrough } = require("./post-render/pipe.cjs");
const { asText, hideTokens, readSteps } = require("./post-render/steps.cjs");

/**
 * @typedef {object} ExecutableStep
 * @property {"executable"} type
 * @property {string} label How a message names the step.
 * @property {string} program A name on PATH, or a path within `folder`.
 * @property {unknown[]} args
 * @property {string} [folder] The staged files, relative to the stack's folder.
 * @property {string[]} [executables] The staged files that need their run bit, which a zip of the stack loses.
 */

/** @typedef {(step: any, manifests: Buffer, scratch: string) => Buffer} StepRunner */

/**
 * @param {ExecutableStep} step
 * @param {Buffer} manifests
 * @param {string} scratch
 * @returns {Buffer}
 */
function runExecutable(step, manifests, scratch) {
  if (step.folder) fs.cpSync(step.folder, scratch, { recursive: true });
  for (const file of step.executables ?? []) fs.chmodSync(path.join(scratch, file), 0o755);
  const program = step.program.startsWith("./") ? path.join(scratch, step.program) : step.program;
  return pipeThrough(program, step.args.map(asText), manifests, scratch);
}

/** @type {Record<string, StepRunner>} */
const RUNNERS = {
  executable: runExecutable,
  // Its YAML reader is staged only for a stack that has patches.
  patches: (...args) => require("./post-render/patches.cjs").runPatches(...args),
};

/**
 * Runs a step in a private folder, so that releases do not share scratch files and no manifest stays on disk.
 * @param {{ type: string }} step
 * @param {Buffer} manifests
 * @returns {Buffer}
 */
function runStep(step, manifests) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "safe-helm-"));
  try {
    const output = RUNNERS[step.type](step, manifests, scratch);
    // Helm would take this as a release with no objects, and delete them all.
    if (output.toString().trim() === "" && manifests.toString().trim() !== "") {
      throw new Error("it printed nothing; a post-renderer must print every manifest on its standard output");
    }
    return output;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** @returns {Promise<void>} */
async function main() {
  /** @type {Buffer} */
  let manifests = Buffer.concat(await process.stdin.toArray());
  // Ctrl-C reaches the running step too, which then fails. This process has to outlive it, to clean up.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => (process.exitCode = 1));
  const { steps, tokenValues } = readSteps(process.argv.slice(2));
  for (const [index, step] of steps.entries()) {
    try {
      manifests = runStep(step, manifests);
    } catch (error) {
      const reason = hideTokens(/** @type {Error} */ (error).message, tokenValues);
      console.error(`postRenderers[${index}] (${step.label}), step ${index + 1} of ${steps.length}, failed: ${reason}`);
      process.exitCode = 1;
      return;
    }
  }
  process.stdout.write(manifests);
}

void main();
