import { readFileSync } from "node:fs";
import { errorCode, fail } from "./errors";
import { hasTokens } from "./tokens";

/** File contents by their path, which uses `/`. */
export type Files = ReadonlyMap<string, Buffer>;

/** Checks a prop that names a file or folder to read at synth. */
export function checkPath(path: string, prop: string): void {
  if (typeof path !== "string" || path === "") fail(`${prop} has no path`, "pass one");
  if (hasTokens(path)) fail(`${prop} is a token, but its files are read at synth`, "pass a literal path");
}

export function readUserFile(path: string, prop: string): Buffer {
  checkPath(path, prop);
  try {
    return readFileSync(path);
  } catch (error) {
    return cannotRead(path, prop, error);
  }
}

export function cannotRead(path: string, prop: string, error: unknown): never {
  const reasons: Record<string, string> = {
    ENOENT: "does not exist",
    EISDIR: "is a folder, not a file",
    ELOOP: "is a symlink loop",
  };
  const code = errorCode(error);
  fail(
    `${prop} "${path}" ${reasons[code] ?? `cannot be read (${code})`}`,
    `check the path, which is relative to the working directory ${process.cwd()}`,
  );
}
