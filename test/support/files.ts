import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export type FileTree = Record<string, string | Buffer>;

const made: string[] = [];
afterAll(() => made.splice(0).forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A new folder with these files in it. It is removed when the test file ends. */
export function tempFolder(files: FileTree = {}): string {
  made.push(realpathSync(mkdtempSync(join(tmpdir(), "safe-helm-test-"))));
  return writeFiles(made.at(-1)!, files);
}

export function writeFiles(folder: string, files: FileTree): string {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The same files, moved into a folder. */
export function under(folder: string, files: FileTree): FileTree {
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
}

/** Runs `work` with another working directory, or with other environment variables. */
export function inFolder<T>(folder: string, work: () => T, env: NodeJS.ProcessEnv = process.env): T {
  const [cwd, before] = [process.cwd(), process.env];
  process.chdir(folder);
  process.env = env;
  try {
    return work();
  } finally {
    process.chdir(cwd);
    process.env = before;
  }
}
