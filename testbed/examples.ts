import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { exec } from "./exec";
import { ROOT } from "./tools";

/** Copies an example's files, so that running it leaves nothing in the checkout. */
export function copyExample(name: string, folder: string): void {
  const isOutput = (path: string) => /^cdktf\.out$|\.tfstate/.test(basename(path));
  cpSync(join(ROOT, "examples", name), folder, { recursive: true, filter: (path) => !isOutput(path) });
}

/** Runs an example's program against the library's source, with its copy as the working directory. */
export async function synthExample(name: string, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const args = ["--require", require.resolve("tsx/cjs"), join(ROOT, "examples", name, "main.ts")];
  const tsconfig = join(ROOT, "test", "tsconfig.json");
  await exec(process.execPath, args, { cwd: folder, env: { ...env, TSX_TSCONFIG_PATH: tsconfig } });
}
