import { digestOf, fileDigest } from "./digest";
import { Files } from "../../core/files";
import { memo } from "../../core/memo";
import { formatJson } from "../../core/serialize";

const MAX_LINES: number = 200;
const listings: WeakMap<Files, string> = new WeakMap();

type Entry = readonly [string, Buffer];

/**
 * One YAML comment for each file, with its hash. As an entry of the release's `values` it is invisible to the chart,
 * upgrades the release in place when a file changes, and makes the plan name that file.
 */
export function fingerprint(title: string, files: Files): string {
  return `# ${title}\n${memo(listings, files, () => listing(files))}`;
}

/** Lists folders as one line each where there are too many files, and opens the shallowest that still fit. */
function listing(files: Files): string {
  const lines = new Map<string, Entry[]>([["", [...files]]]);
  const folders = [""];
  for (const folder of folders) {
    const children = childrenOf(folder, lines.get(folder)!);
    if (lines.size - 1 + children.size > MAX_LINES) continue;
    lines.delete(folder);
    for (const [path, entries] of children) {
      lines.set(path, entries);
      if (path.endsWith("/")) folders.push(path);
    }
  }
  return [...lines.keys()]
    .sort()
    .map((path) => line(path, lines.get(path)!))
    .join("");
}

function childrenOf(folder: string, entries: Entry[]): Map<string, Entry[]> {
  const children = new Map<string, Entry[]>();
  for (const entry of entries) {
    const end = entry[0].indexOf("/", folder.length);
    memo(children, end < 0 ? entry[0] : entry[0].slice(0, end + 1), () => []).push(entry);
  }
  return children;
}

function line(path: string, entries: Entry[]): string {
  const name = formatJson(path).slice(1, -1);
  if (path === entries[0][0]) return `# ${name} ${fileDigest(entries[0][1]).slice(0, 12)}\n`;
  return `# ${name}* (${entries.length} files) ${digestOf(entries).slice(0, 12)}\n`;
}
