// @ts-check
"use strict";
const { spawnSync } = require("node:child_process");

/** @type {Record<string, string>} */
const START_FAULTS = {
  ENOENT: "the program, or the interpreter on its #! line, was not found; install it where Terraform runs",
  EACCES: "it may not be run (EACCES); check its run bit, and that TMPDIR is not mounted noexec",
  E2BIG: "its arguments are too long for the system; pass the content in a file, and list that in files",
};

/** A program that could not be started, or that failed. */
class ProgramError extends Error {
  /**
   * @param {string} message
   * @param {"missing" | "failed" | "stopped"} outcome
   */
  constructor(message, outcome) {
    super(message);
    this.outcome = outcome;
  }
}

/**
 * Runs a program on some input, through no shell, and returns what it prints.
 * @param {string} program
 * @param {string[]} args
 * @param {Buffer | string} input
 * @param {string} cwd
 * @returns {Buffer}
 */
function pipeThrough(program, args, input, cwd) {
  const result = spawnSync(program, args, { input, cwd, env: { ...process.env, PWD: cwd }, maxBuffer: Infinity });
  const code = /** @type {NodeJS.ErrnoException | undefined} */ (result.error)?.code;
  // EPIPE only means that the program did not read all of its input.
  if (code && code !== "EPIPE") {
    const reason = START_FAULTS[code] ?? `it could not be started (${code})`;
    throw new ProgramError(reason, code === "ENOENT" ? "missing" : "stopped");
  }
  if (result.signal) throw new ProgramError(`it ended with ${result.signal}:\n${result.stderr}`, "stopped");
  if (result.status !== 0) {
    throw new ProgramError(`it ended with exit code ${result.status}:\n${result.stderr}`, "failed");
  }
  return result.stdout;
}

module.exports = { pipeThrough, ProgramError };
