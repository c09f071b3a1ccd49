import { readdirSync, realpathSync, Stats, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode, fail } from "./errors";
import { compare } from "./hash";

export interface FoundFile {
  /** Relative to the folder that was walked, with `/`. */
  readonly path: string;
  readonly stats: Stats;
}

/** Every file below a folder, in a fixed order, following symlinks as Helm does. */
export function walk(root: string, label: string, skip?: (path: string, isFolder: boolean) => boolean): FoundFile[] {
  const found: FoundFile[] = [];

  function loop(path: string): never {
    fail(`${label} has a symlink loop at ${path}`, "remove that link");
  }

  function stat(path: string): Stats {
    try {
      return statSync(join(root, path));
    } catch (error) {
      const code = errorCode(error);
      if (code === "ELOOP") loop(path);
      return fail(`${label} has ${path}, ${code === "ENOENT" ? "a broken symlink" : code}`, "repair or remove it");
    }
  }

  function visit(prefix: string, ancestors: string[]): void {
    const folder = realpathSync(join(root, prefix));
    if (ancestors.includes(folder)) loop(prefix);
    for (const name of readdirSync(folder).sort(compare)) {
      const path = prefix + name;
      const stats = stat(path);
      if (skip?.(path, stats.isDirectory())) continue;
      if (stats.isDirectory()) visit(`${path}/`, [...ancestors, folder]);
      else if (stats.isFile()) found.push({ path, stats });
      else fail(`${label} has ${path}, which is not a regular file`, "remove it");
    }
  }

  visit("", []);
  return found;
}
