import { essence, KubeObject } from "./object";
import { operations } from "./restore";
import { at, Json, JsonMap, keysOf, listAt, mapAt, omit, same, textAt, writeJson } from "../json";

const LOWER_BOUNDS: string[] = ["minimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: string[] = ["maximum", "maxLength", "maxItems", "maxProperties"];
const RULES: string[] = [
  "pattern",
  "format",
  "multipleOf",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "uniqueItems",
  "allOf",
  "anyOf",
  "oneOf",
  "not",
];
const PRESERVE: string = "x-kubernetes-preserve-unknown-fields";
const CEL: string = "x-kubernetes-validations";
const CLASSIFIED: string[] = [
  ...["type", "properties", "items", "additionalProperties", "required", "enum", "default", "nullable", "description"],
  ...[PRESERVE, CEL, ...LOWER_BOUNDS, ...UPPER_BOUNDS, ...RULES],
];

export interface CrdFinding {
  /** Such as `field removed`. */
  readonly change: string;
  /** Whether objects that are valid now may lose data or be refused afterwards. */
  readonly breaking: boolean;
  readonly version?: string;
  readonly path?: string;
  readonly detail?: string;
}

type Found = (change: string, breaking: boolean, path?: string, detail?: string) => void;

/** The differences between two states of a CRD, breaking ones first. */
export function summarizeCrd(before: KubeObject | undefined, after: KubeObject | undefined): CrdFinding[] {
  const findings: CrdFinding[] = [];
  const reporter =
    (version?: string): Found =>
    (change, breaking, path, detail) =>
      void findings.push({ change, breaking, version, path: path || undefined, detail });
  const versionsOf = (crd: Json): JsonMap =>
    Object.fromEntries(listAt(crd, "spec", "versions").map((one) => [textAt(one, "name"), one]));
  const [old, next] = [versionsOf(before), versionsOf(after)];
  for (const name of keysOf(old, next)) {
    if (!at(old, name) || !at(next, name)) {
      reporter(name)(at(old, name) ? "version removed" : "version added", !!at(old, name));
    } else {
      compareVersions(mapAt(old, name), mapAt(next, name), reporter(name));
    }
  }
  if (before && after) {
    const rest = (crd: KubeObject): Json => ({ metadata: essence(crd).metadata, spec: omit(crd.spec, "versions") });
    for (const { op, path, value } of operations(rest(before), rest(after))) {
      const detail = op === "remove" ? "removed" : path.includes("conversion") ? undefined : `now ${short(value)}`;
      reporter()("setting changed", path[1] === "scope", path.join("."), detail);
    }
  }
  return findings.sort((a, b) => Number(b.breaking) - Number(a.breaking));
}

function compareVersions(old: JsonMap, next: JsonMap, found: Found): void {
  if (old.served !== next.served) found(next.served ? "version served" : "version no longer served", !next.served);
  if (next.storage && !old.storage) found("storage version changed", false);
  for (const key of keysOf(old, next).filter((one) => !["name", "served", "storage", "schema"].includes(one))) {
    if (!same(old[key] || undefined, next[key] || undefined)) found("setting changed", false, key);
  }
  let descriptions = 0;
  const visit = (a: JsonMap, b: JsonMap, path: string): void => {
    if (same(a, b)) return;
    if (a.type !== b.type) {
      const widened = b.type === undefined || (a.type === "integer" && b.type === "number");
      return found("type changed", !widened, path, `${a.type ?? "any"} -> ${b.type ?? "any"}`);
    }
    if ((a.description ?? "") !== (b.description ?? "")) descriptions++;
    compareConstraints(a, b, path, found);
    const inside = (key: string): string => (path ? `${path}.${key}` : key);
    for (const key of keysOf(a.properties, b.properties)) {
      const [was, is] = [at(a.properties, key), at(b.properties, key)];
      if (was && is) visit(mapAt(was), mapAt(is), inside(key));
      else found(was ? "field removed" : "field added", !!was && !b[PRESERVE], inside(key));
    }
    for (const key of listAt(b, "required").filter((one) => !listAt(a, "required").includes(one))) {
      found("newly required", at(b.properties, String(key), "default") === undefined, inside(String(key)));
    }
    for (const key of listAt(a, "required").filter((one) => !listAt(b, "required").includes(one))) {
      if (at(b.properties, String(key))) found("no longer required", false, inside(String(key)));
    }
    visit(mapAt(a, "items"), mapAt(b, "items"), `${path}[]`);
    if (!a.additionalProperties === !b.additionalProperties) {
      visit(mapAt(a, "additionalProperties"), mapAt(b, "additionalProperties"), inside("*"));
    } else {
      found(a.additionalProperties ? "field removed" : "field added", !!a.additionalProperties, inside("*"));
    }
  };
  visit(mapAt(old, "schema", "openAPIV3Schema"), mapAt(next, "schema", "openAPIV3Schema"), "");
  if (descriptions > 0) found("descriptions changed", false, undefined, String(descriptions));
}

function compareConstraints(a: JsonMap, b: JsonMap, path: string, found: Found): void {
  const only = (one: JsonMap, other: JsonMap, key: string): Json[] =>
    listAt(one, key).filter((item) => !listAt(other, key).some((twin) => same(item, twin)));
  const step = (key: string): string => `${key} ${short(a[key])} -> ${short(b[key])}`;
  const [lost, gained] = [only(a, b, "enum"), only(b, a, "enum")];
  if (b.enum && !a.enum) found("enum narrowed", true, path, `now only ${short(b.enum)}`);
  if (b.enum && lost.length > 0) found("enum narrowed", true, path, `without ${short(lost)}`);
  if (a.enum && (!b.enum || gained.length > 0)) {
    found("enum widened", false, path, b.enum ? `with ${short(gained)}` : undefined);
  }
  for (const key of [...LOWER_BOUNDS, ...UPPER_BOUNDS].filter((one) => a[one] !== b[one])) {
    const raised = Number(b[key]) > Number(a[key]);
    const narrowed = b[key] !== undefined && (a[key] === undefined || raised === LOWER_BOUNDS.includes(key));
    found(narrowed ? "bound narrowed" : "bound widened", narrowed, path, step(key));
  }
  for (const key of RULES.filter((one) => !same(a[one] || undefined, b[one] || undefined))) {
    found("validation changed", !!b[key], path, step(key));
  }
  for (const rule of only(b, a, CEL)) found("rule added", true, path, short(at(rule, "rule")));
  for (const rule of only(a, b, CEL)) found("rule removed", false, path, short(at(rule, "rule")));
  if (!a.nullable !== !b.nullable) found("validation changed", !b.nullable, path, step("nullable"));
  if (!a[PRESERVE] !== !b[PRESERVE]) {
    found(b[PRESERVE] ? "unknown fields kept" : "unknown fields dropped", !b[PRESERVE], path);
  }
  if (!same(a.default, b.default)) found("default changed", false, path, `${short(a.default)} -> ${short(b.default)}`);
  for (const key of keysOf(a, b).filter((one) => !CLASSIFIED.includes(one) && !same(a[one], b[one]))) {
    found("setting changed", false, path, step(key));
  }
}

function short(value: Json): string {
  const text = value === undefined ? "none" : writeJson(value);
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}
