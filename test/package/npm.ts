import { existsSync, mkdirSync, mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { exec, ExecResult } from "../../testbed/exec";
import { ROOT } from "../../testbed/tools";

/** PATH without what `npm run` adds, so that a consumer cannot borrow the checkout's programs. */
export function withoutCheckout(path = process.env.PATH!): string {
  const folders = path.split(delimiter).filter((folder) => !folder.endsWith(join("node_modules", ".bin")));
  return folders.join(delimiter);
}

/** Runs npm with the user's own settings, which name the registry and the cache. */
export function npm(cwd: string, ...args: string[]): Promise<ExecResult> {
  return exec("npm", args, { cwd, env: { ...process.env, PATH: withoutCheckout() } });
}

export async function npmInstall(folder: string, ...args: string[]): Promise<void> {
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, "package.json"))) writeFileSync(join(folder, "package.json"), "{}");
  await npm(folder, "install", "--prefer-offline", "--no-audit", "--no-fund", ...args);
}

/** Installs a command-line tool beside the conda packages, unless it is there, and returns the path of its program. */
export async function npmTool(spec: string, program: string): Promise<string> {
  const folder = join(ROOT, ".tools", spec);
  if (!existsSync(folder)) {
    const partial = mkdtempSync(`${folder}-`);
    await npmInstall(partial, "--ignore-scripts", spec);
    renameSync(partial, folder);
  }
  return join(folder, "node_modules", ".bin", program);
}
