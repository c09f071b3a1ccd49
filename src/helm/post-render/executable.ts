import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fail } from "../../core/errors";
import { cannotRead, Files, readUserFile } from "../../core/files";
import { compare, shortHash } from "../../core/hash";
import { normalize } from "../../core/normalize";
import { Deferred, Value } from "../../core/value";
import { walk } from "../../core/walk";
import { digestOf, fromCheckout } from "../chart/digest";

const MAX_ARGUMENT_BYTES: number = 128 * 1024;

/** A post-renderer's script and the files that it reads, by their paths from one folder. */
export interface ProgramFiles {
  readonly files: Files;
  readonly executables: string[];
  readonly program: string;
  readonly name: string;
}

export function checkArguments(args: readonly string[], prop: string): Value {
  // Leaving out an undefined argument would shift the others.
  const checked = normalize(Array.isArray(args) ? args.map((arg) => arg ?? null) : args, prop);
  if (checked instanceof Deferred && typeof args === "object") return checked;
  if (!Array.isArray(checked)) fail(`${prop} is not a list`, "pass one string for each argument");
  checked.forEach((arg, index) => {
    if (arg instanceof Deferred) return;
    if (typeof arg !== "string") fail(`${prop}[${index}] is not a string`, "pass it as one");
    if (arg.includes("\0")) fail(`${prop}[${index}] holds a NUL, which no argument can`, "encode it as base64");
    if (Buffer.byteLength(arg) >= MAX_ARGUMENT_BYTES) {
      fail(
        `${prop}[${index}] is past the limit of 128 KiB for an argument`,
        "put it in a file, and list that in files",
      );
    }
  });
  return checked;
}

export function readProgramFiles(program: string, paths: readonly string[], prop: string): ProgramFiles {
  const isScript = /[\\/]/.test(program) || (existsSync(program) && statSync(program).isFile());
  if (!existsSync(program) && /^[^\\/]*\s/.test(program)) {
    fail(`${prop} "${program}" is run through no shell`, "pass the program alone, and its arguments in args");
  }
  const script = isScript ? [program] : [];
  const found = [...script, ...paths.flatMap((path, index) => expand(path, `${prop}.files[${index}]`))];
  const base = commonFolder([...script, ...paths]);
  const nameOf = (path: string): string => relative(base, path).split(sep).join("/");
  const entries = found.map((path) => [nameOf(path), fromCheckout(readUserFile(path, prop))] as const);
  const files = new Map(entries.sort(([a], [b]) => compare(a, b)));
  // A checkout on Windows has no run bits, so a #! line counts as one.
  const runs = (path: string): boolean =>
    script.includes(path) || files.get(nameOf(path))!.toString("latin1", 0, 2) === "#!" || hasRunBit(path);
  const executables = [...new Set(found.filter(runs).map(nameOf))].sort(compare);
  if (isScript) checkFirstLine(files.get(nameOf(program))!, `${prop} "${program}"`);
  return {
    files,
    executables,
    program: isScript ? `./${nameOf(program)}` : program,
    name: `post-render/${shortHash(JSON.stringify([digestOf(files), executables]))}`,
  };
}

function checkFirstLine(script: Buffer, label: string): void {
  const start = script.toString("latin1", 0, 512);
  if (/^(\xef\xbb\xbf#!|\xff\xfe#|\xfe\xff.#)/.test(start)) {
    fail(`${label} starts with a byte order mark, so its #! line cannot work`, "save it as UTF-8 without one");
  }
  if (/^#![^\n]*\r\n/.test(start)) {
    fail(`${label} has Windows line endings, so its #! line cannot work`, "save it with LF line endings");
  }
}

function hasRunBit(path: string): boolean {
  return /[1357]/.test(statSync(path).mode.toString(8).slice(-3));
}

function expand(path: string, prop: string): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
  } catch (error) {
    cannotRead(path, prop, error);
  }
  const isVersionControl = (found: string): boolean => /(^|\/)\.git$/.test(found);
  return walk(path, `${prop} "${path}"`, isVersionControl).map((file) => join(path, file.path));
}

/** The working directory if it holds everything, so that relative arguments still work; else the closest that does. */
function commonFolder(paths: readonly string[]): string {
  const holdsAll = (folder: string): boolean =>
    paths.map((path) => relative(folder, path)).every((path) => path.split(sep)[0] !== ".." && !isAbsolute(path));
  if (holdsAll(process.cwd())) return process.cwd();
  let folder = dirname(resolve(paths[0]));
  while (!holdsAll(folder) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}
