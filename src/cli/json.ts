import { isDeepStrictEqual } from "node:util";
import { parseYaml } from "../core/yaml";

/** Plain data. Integers past 2^53 are bigints, and `undefined` stands for a field that is absent. */
export type Json = undefined | null | boolean | number | bigint | string | Json[] | JsonMap;

export interface JsonMap {
  [key: string]: Json;
}

export type JsonPath = readonly (string | number)[];

export function isMap(value: unknown): value is JsonMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at a path, or nothing. Keys such as `constructor` are only data. */
export function at(root: Json, ...path: JsonPath): Json {
  let value = root;
  for (const step of path) {
    value = typeof value === "object" && value && Object.hasOwn(value, step) ? (value as JsonMap)[step] : undefined;
  }
  return value;
}

export function textAt(root: Json, ...path: JsonPath): string {
  const value = at(root, ...path);
  return typeof value === "string" ? value : "";
}

export function mapAt(root: Json, ...path: JsonPath): JsonMap {
  const value = at(root, ...path);
  return isMap(value) ? value : {};
}

export function listAt(root: Json, ...path: JsonPath): Json[] {
  const value = at(root, ...path);
  return Array.isArray(value) ? value : [];
}

export function keysOf(...maps: Json[]): string[] {
  return [...new Set(maps.filter(isMap).flatMap((map) => Object.keys(map)))];
}

/** A map with a value for each key. Keys whose value is `undefined` are left out. */
export function mapOf(keys: readonly string[], valueOf: (key: string) => Json): JsonMap {
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)]).filter(([, value]) => value !== undefined));
}

export function omit(map: Json, ...keys: string[]): JsonMap {
  return mapOf(keysOf(map), (key) => (keys.includes(key) ? undefined : at(map, key)));
}

/** A copy of a tree, with everything that is neither a map nor a list replaced. */
export function mapLeaves(value: Json, replace: (leaf: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace));
  return isMap(value) ? mapOf(keysOf(value), (key) => mapLeaves(value[key], replace)) : replace(value);
}

export function leavesOf(value: Json): Json[] {
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [value];
}

export function same(a: Json, b: Json): boolean {
  return isDeepStrictEqual(a, b);
}

/** The documents of a YAML text, as ordinary objects. */
export function readYaml(text: Buffer | string, name: string): Json[] {
  return parseYaml(text, name).map((document) => mapLeaves(document as Json, (leaf) => leaf));
}

export function readJson(text: string): Json {
  // Only the slower parser keeps an integer of this length exact.
  return /":-?\d{16,}[,}]/.test(text) ? readYaml(text, "the cluster's answer")[0] : JSON.parse(text);
}

export function writeJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(writeJson).join(",")}]`;
  if (!isMap(value)) return typeof value === "bigint" ? String(value) : JSON.stringify(value ?? null);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${writeJson(item)}`).join(",")}}`;
}

/** A copy of a tree with a value at a path. */
export function put(root: Json, [step, ...rest]: JsonPath, value: Json): Json {
  if (step === undefined) return value;
  const inner = put(at(root, step), rest, value);
  if (typeof step === "string") return { ...mapAt(root), [step]: inner };
  const length = Math.max(listAt(root).length, step + 1);
  return Array.from({ length }, (_, index) => (index === step ? inner : (at(root, index) ?? null)));
}
