import { spawnSync } from "node:child_process";
import { condaClient, NO_CONDA, ROOT } from "../testbed/tools";

function jest(suite: string, ...args: string[]): boolean {
  const command = [require.resolve("jest/bin/jest"), "--config", `test/jest.${suite}.json`, ...args];
  return spawnSync(process.execPath, command, { cwd: ROOT, stdio: "inherit" }).status === 0;
}

function endToEnd(): boolean {
  if (condaClient()) return jest("e2e", "--maxWorkers=2");
  console.error(`\nThe end-to-end tests did not run. ${NO_CONDA}`);
  return process.env.CI !== "true";
}

process.exitCode = [jest("unit"), endToEnd()].every(Boolean) ? 0 : 1;
