import { posix } from "node:path";
import { fail } from "../../core/errors";

/** Whether Helm skips a path, given relative to the chart with `/`. */
export type Ignore = (path: string, isFolder: boolean) => boolean;

const ALWAYS: string = "templates/.?*";
const PIECE: RegExp = /\*|\?|\[(\^|(?!\^))((?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+)\]|\\.|[^\\[]/suy;
/** A star, and what follows it up to the next. */
const CHUNK: RegExp = /\*?(?:\\.|\[(?:\\.|[^\]])*\]?|[^*])+/gsu;
const RANGE: RegExp = /(\\.|[^\\])(?:-(\\.|[^\\]))?/gsu;

/**
 * Reads a .helmignore. It is not gitignore: patterns are those of Go's `filepath.Match`, the first rule that applies
 * wins, and `!pattern` ignores everything that does not match.
 */
export function parseIgnore(text: string, label: string): Ignore {
  // Helm would match nothing, and ship what the file was meant to keep out.
  if (/\r[^\r\n]|\0/.test(text)) {
    fail(`${label} has CR line ends or is UTF-16, which Helm misreads`, "save it as UTF-8 with LF");
  }
  const rules = [...text.split("\n"), ALWAYS].flatMap((raw, index) => {
    const line = raw.trim();
    return line === "" || line.startsWith("#") ? [] : [parseRule(line, `${label} line ${index + 1}`)];
  });
  return (path, isFolder) => rules.some((rule) => rule(path, isFolder));
}

function parseRule(line: string, place: string): Ignore {
  if (line.includes("**")) fail(`${place} uses **, which Helm refuses`, "use * for each level, or a bare name");
  // Helm tries each pattern on "abc", and notices a fault only if it gets that far. Any other faulty rule never matches.
  const chunks: string[] = line.match(CHUNK) ?? [];
  const faulty = chunks.findIndex((chunk) => !compile(chunk));
  if (faulty === 0 || (faulty > 0 && compile(`${chunks.slice(0, faulty).join("")}*`)!.test("abc"))) {
    fail(`${place} is not a valid pattern`, "close each [, and put a backslash before a literal one");
  }

  const negated = line.startsWith("!");
  const foldersOnly = line.endsWith("/");
  const pattern = line.slice(negated ? 1 : 0, foldersOnly ? -1 : undefined);
  const matcher = compile(pattern.replace(/^\/+/, ""));
  return (path, isFolder) => {
    const subject = pattern.includes("/") ? path : posix.basename(path);
    const matches = (isFolder || !foldersOnly) && matcher?.test(subject) === true;
    return matches !== negated;
  };
}

function compile(pattern: string): RegExp | undefined {
  const chunks = [""];
  PIECE.lastIndex = 0;
  while (PIECE.lastIndex < pattern.length) {
    const match = PIECE.exec(pattern);
    if (!match) return undefined;
    const [piece, negation, ranges] = match;
    if (piece === "*") chunks.push("[^/]*?");
    else if (piece === "?") chunks[chunks.length - 1] += "[^/]";
    else if (ranges) chunks[chunks.length - 1] += `[${negation}${characterClass(ranges)}]`;
    else chunks[chunks.length - 1] += patternEscape(codePoint(piece));
  }
  // As in Go, what lies between two stars takes its first match for good, so many stars cost no more than one each.
  const last = chunks.pop();
  return new RegExp(`^${chunks.map((chunk, index) => `(?=(${chunk}))\\${index + 1}`).join("")}(?:${last})$`, "u");
}

function characterClass(ranges: string): string {
  return [...ranges.matchAll(RANGE)]
    .map(([, low, high]) => [codePoint(low), codePoint(high ?? low)])
    .map(([low, high]) => (low <= high ? `${patternEscape(low)}-${patternEscape(high)}` : ""))
    .join("");
}

function codePoint(character: string): number {
  return character.codePointAt(character.startsWith("\\") ? 1 : 0)!;
}

function patternEscape(point: number): string {
  return `\\u{${point.toString(16)}}`;
}
