import { spawnSync } from "node:child_process";
import { errorCode } from "../../core/errors";

const START_FAULTS: Record<string, string> = {
  ENOENT: "the program, or the interpreter on its #! line, was not found; install it where Terraform runs",
  EACCES: "it may not be run (EACCES); check its run bit, and that TMPDIR is not mounted noexec",
  E2BIG: "its arguments are too long for the system; pass the content in a file, and list that in files",
};

/** A program that could not be started, or that failed. */
export class ProgramError extends Error {
  constructor(
    message: string,
    readonly outcome: "missing" | "failed" | "stopped",
  ) {
    super(message);
  }
}

/** Runs a program on some input, through no shell, and returns the bytes that it prints. */
export function pipeThrough(program: string, args: string[], input: Buffer | string, cwd: string): Buffer {
  const result = spawnSync(program, args, { input, cwd, env: { ...process.env, PWD: cwd }, maxBuffer: Infinity });
  const code = result.error && errorCode(result.error);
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
