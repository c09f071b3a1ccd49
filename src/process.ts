import { spawnSync } from "node:child_process";
import { errorCode, fail } from "./errors";

export interface RunOptions {
  /** Completes the sentence "<program> is needed ...", for when it is missing. */
  readonly neededFor: string;
  readonly cwd?: string;
  /** Added to this process's environment; `undefined` removes a variable. */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | Buffer;
  readonly timeoutSeconds?: number;
}

export interface RunResult {
  readonly ok: boolean;
  readonly timedOut: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

const MAX_OUTPUT_BYTES: number = 512 * 1024 * 1024;

/** Runs a program to its end, through no shell. Only a program that cannot be started is an error here. */
export function run(program: string, args: string[], options: RunOptions): RunResult {
  const result = spawnSync(program, args, {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    input: options.input,
    timeout: options.timeoutSeconds && options.timeoutSeconds * 1000,
    killSignal: "SIGKILL",
    maxBuffer: MAX_OUTPUT_BYTES,
    encoding: "utf8",
  });
  const code = result.error && errorCode(result.error);
  if (code === "ENOENT" || code === "EACCES") cannotStart(program, options);
  return { ok: result.status === 0, timedOut: code === "ETIMEDOUT", stdout: result.stdout, stderr: result.stderr };
}

function cannotStart(program: string, options: RunOptions): never {
  fail(`${program} is needed ${options.neededFor}, but it is not on PATH`, `install ${program}`);
}
