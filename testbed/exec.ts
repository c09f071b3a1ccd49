import { spawn } from "node:child_process";
import { once } from "node:events";

export interface ExecOptions {
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string;
  readonly input?: string;
}

export interface ExecResult {
  readonly code: number | null;
  readonly stdout: string;
  /** Standard output and standard error, in the order in which they came. */
  readonly output: string;
}

/** Runs a program without blocking, so that servers in this process can answer it. */
export async function tryExec(program: string, args: string[], options: ExecOptions): Promise<ExecResult> {
  const child = spawn(program, args, { env: options.env, cwd: options.cwd });
  let [stdout, output] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (chunk) => ((stdout += chunk), (output += chunk)));
  child.stderr.setEncoding("utf8").on("data", (chunk) => (output += chunk));
  child.stdin.on("error", () => undefined).end(options.input);
  const [code] = await once(child, "close");
  return { code, stdout, output };
}

/** As `tryExec`, and a failure throws with the output. */
export async function exec(program: string, args: string[], options: ExecOptions): Promise<ExecResult> {
  const result = await tryExec(program, args, options);
  if (result.code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${result.code}:\n${result.output}`);
  return result;
}
