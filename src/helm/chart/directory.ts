import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fromCheckout } from "./digest";
import { parseIgnore } from "./ignore";
import { MAX_FILE_BYTES, sizeCheck, withoutBom } from "./limits";
import { fail } from "../../core/errors";
import { cannotRead, Files, readUserFile } from "../../core/files";
import { walk } from "../../core/walk";

/** The files that Helm would load from a chart's folder. Only the top chart's .helmignore counts, as in Helm. */
export function readDirectory(folder: string, label: string): Files {
  if (!isFolder(folder)) fail(`${label} is a file, not a folder`, "use ChartSource.fromArchive for a packaged chart");
  if (!existsSync(join(folder, "Chart.yaml"))) fail(`${label} has no Chart.yaml`, "point at the folder that holds it");
  const ignoreFile = join(folder, ".helmignore");
  const rules = existsSync(ignoreFile) ? readUserFile(ignoreFile, "chart", MAX_FILE_BYTES).toString() : "";
  const found = walk(folder, label, parseIgnore(rules, `${label} > .helmignore`));
  const checkSize = sizeCheck(label);
  found.forEach(({ path, stats }) => checkSize(path, stats.size));
  return new Map(found.map(({ path }) => [path, fromCheckout(withoutBom(readUserFile(join(folder, path), "chart")))]));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    return cannotRead(path, "chart", error);
  }
}
