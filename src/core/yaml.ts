import type * as JsYaml from "js-yaml";
import { fail } from "./errors";

const BOOLEANS: RegExp = /^(?:(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)|n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER: RegExp = /^([-+]?)(0[xX][\da-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9]\d*)$/;
const FLOAT: RegExp = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;
const NOT_FINITE: RegExp = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const NUMBER_LIKE: RegExp = /^[-+]?(0[xob][\da-f_]+|\.?\d[\d_]*\.?[\d_]*(e[-+]?\d+)?)$/i;
// Stands for `<<` until `applyMerges` runs. YAML text cannot hold a raw NUL, so no plain key looks like this.
const MERGE: string = "\0<<";

let parser: { yaml: typeof JsYaml; schema: JsYaml.Schema; rewriteSchema: JsYaml.Schema } | undefined;
let merges: number = 0;

/**
 * The documents of a YAML or JSON file, read as Helm and Kubernetes read them: YAML 1.1 scalars, no dates, and the
 * last of two equal keys. Integers past 2^53 are bigints. `name` starts any error, which never quotes the file.
 */
export function parseYaml(content: Buffer | string, name: string): unknown[] {
  parser ??= createParser();
  const text = typeof content === "string" ? content : decode(content, name);
  merges = 0;
  try {
    const documents = parser.yaml.loadAll(text, null, { schema: parser.schema, json: true });
    return merges === 0 ? documents : documents.map((document) => applyMerges(document, new Map(), name));
  } catch (error) {
    if (!(error instanceof parser.yaml.YAMLException)) throw error;
    // An unquoted secret that starts with `*` or `!` would be quoted back as an alias or a tag.
    const reason = error.reason.replace(/ ".*"|: .*| !<.*>/s, "");
    return fail(`${name} is not valid YAML at line ${(error.mark?.line ?? 0) + 1}: ${reason}`, "correct that line");
  }
}

/**
 * One document that will be written again for another reader. Each number is kept as its text, so that no digit is
 * lost; see `isNumberText`. Nothing is returned for invalid YAML or an unknown tag, which are left to that reader.
 */
export function parseYamlForRewrite(document: string): unknown {
  parser ??= createParser();
  try {
    return parser.yaml.load(document, { schema: parser.rewriteSchema, json: true }) ?? null;
  } catch {
    return undefined;
  }
}

/** Whether `parseYamlForRewrite` read this as a number. It is a boxed string, which can also be a key. */
export function isNumberText(value: unknown): boolean {
  return value instanceof String;
}

function decode(bytes: Buffer, name: string): string {
  const mark = bytes.toString("hex", 0, 2);
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const line = new TextDecoder(encoding).decode(bytes).split("\ufffd")[0].split("\n").length;
    return fail(`${name} is not valid ${encoding.toUpperCase()} at line ${line}`, "save it as UTF-8");
  }
}

function createParser(): NonNullable<typeof parser> {
  const yaml: typeof JsYaml = require("js-yaml");
  const scalar = (tag: string, resolve: (text: string) => boolean, construct: (text: string) => unknown): JsYaml.Type =>
    new yaml.Type(`tag:yaml.org,2002:${tag}`, { kind: "scalar", resolve: (text) => resolve(text ?? ""), construct });
  const words = [
    scalar(
      "null",
      (text) => /^(~|null|Null|NULL|)$/.test(text),
      () => null,
    ),
    scalar(
      "bool",
      (text) => BOOLEANS.test(text),
      (text) => BOOLEANS.exec(text)![1] !== undefined,
    ),
  ];
  const implicit = [
    ...words,
    scalar("int", (text) => INTEGER.test(withoutUnderscores(text)), toInteger),
    scalar("float", isFloat, (text) => Number(withoutUnderscores(text))),
    scalar(
      "ordered-merge",
      (text) => text === "<<",
      () => `${MERGE}${merges++}`,
    ),
  ];
  const explicit = [
    scalar(
      "binary",
      () => true,
      (text) => Buffer.from(text, "base64").toString(),
    ),
    // Helm reads past a tag that it does not know.
    ...(["scalar", "sequence", "mapping"] as const).map(
      (kind) => new yaml.Type("", { kind, multi: true, construct: (data) => data ?? "" }),
    ),
  ];
  const forRewrite = [
    ...words,
    scalar(
      "float",
      (text) => NUMBER_LIKE.test(text),
      (text) => new String(text),
    ),
    scalar("merge", (text) => text === "<<", String),
  ];
  return {
    yaml,
    schema: yaml.FAILSAFE_SCHEMA.extend({ implicit, explicit }),
    rewriteSchema: yaml.FAILSAFE_SCHEMA.extend({ implicit: forRewrite }),
  };
}

function withoutUnderscores(text: string): string {
  return /^[-+\d]/.test(text) ? text.replaceAll("_", "") : text;
}

function isFloat(text: string): boolean {
  // A number that overflows, such as the commit hash 12e4567, stays a string.
  return (
    NOT_FINITE.test(text) || (FLOAT.test(withoutUnderscores(text)) && Number.isFinite(Number(withoutUnderscores(text))))
  );
}

function toInteger(text: string): number | bigint {
  const [, sign, magnitude] = INTEGER.exec(withoutUnderscores(text))!;
  const value = BigInt(magnitude.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n);
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** Helm applies `<<` where it stands, so unlike in the YAML specification it overrides the keys written above it. */
function applyMerges(value: unknown, done: Map<object, unknown>, name: string): unknown {
  if (typeof value === "string") return value.startsWith(MERGE) ? "<<" : value;
  if (typeof value !== "object" || value === null) return value;
  if (done.has(value)) return done.get(value);
  const result: Record<string, unknown> = Array.isArray(value) ? [] : Object.create(null);
  done.set(value, result);
  for (const [key, raw] of Object.entries(value)) {
    const item = applyMerges(raw, done, name);
    if (!key.startsWith(MERGE)) {
      result[key] = item;
      continue;
    }
    for (const source of [item].flat().reverse()) {
      if (typeof source !== "object" || source === null || Array.isArray(source)) {
        fail(`${name} has a merge key (<<) whose value is not a map`, "point it at a map or a list of maps");
      }
      Object.assign(result, source);
    }
  }
  return result;
}
