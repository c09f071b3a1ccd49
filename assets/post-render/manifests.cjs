// @ts-check
// Kustomize and Helm read the same YAML differently: Kustomize refuses a repeated key, takes `yes` for a string and
// rewrites `2024-01-31` as a timestamp, in unpatched objects too. So it is given JSON, which has only one reading.
"use strict";
const path = require("node:path");

/** @type {typeof import("js-yaml")} The library stages its own copy beside this file. */
const yaml = require(path.join(__dirname, "js-yaml.cjs"));

const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NUMBER_LIKE = /^[-+]?(0[xob][\da-f_]+|\.?\d[\d_]*\.?[\d_]*(e[-+]?\d+)?)$/i;
// JSON leaves these raw, and YAML takes them for line breaks or marks.
const NOT_YAML = /[\u2028\u2029\ufeff]/g;
// However these are written, Kustomize fails on them or turns them into a space.
const UNSUPPORTED = /[\x7f-\x9f\ufffe\uffff]/;
const LOCAL_CONFIG = "config.kubernetes.io/local-config";

const SCHEMA = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar("null", /^(~|null|Null|NULL|)$/, () => null),
    scalar("bool", new RegExp(`${TRUE.source}|${FALSE.source}`), (text) => TRUE.test(text)),
    // Both read numbers alike, so these are boxed and written back as they were, with no digit lost.
    scalar("float", NUMBER_LIKE, (text) => new String(text)),
    scalar("merge", /^<<$/, (text) => text),
  ],
});

/**
 * @param {string} tag
 * @param {RegExp} pattern
 * @param {(text: string) => unknown} construct
 * @returns {import("js-yaml").Type}
 */
function scalar(tag, pattern, construct) {
  const resolve = (/** @type {string | null} */ text) => pattern.test(text ?? "");
  return new yaml.Type(`tag:yaml.org,2002:${tag}`, { kind: "scalar", resolve, construct });
}

/**
 * Data as JSON that is also YAML.
 * @param {unknown} value
 * @returns {string}
 */
function toJson(value) {
  if (value instanceof String) return String(value);
  if (Array.isArray(value)) return `[${value.map(toJson).join(", ")}]`;
  if (typeof value === "object" && value !== null) {
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${entries.map(([key, item]) => `${toJson(key)}: ${toJson(item)}`).join(", ")}}`;
  }
  if (typeof value === "string" && UNSUPPORTED.test(value)) {
    throw new Error("a manifest or a patch holds a control character that Kustomize cannot keep; encode it as base64");
  }
  return JSON.stringify(value).replace(NOT_YAML, (one) => `\\u${one.charCodeAt(0).toString(16)}`);
}

/**
 * The manifests for Kustomize, and the kind and name of each.
 * @param {Buffer} manifests
 * @param {string | undefined} namespace For the objects that name none, which Kustomize would look for in `default`.
 * @returns {{ text: string, objects: { kind: string, name: string }[] }}
 */
function readManifests(manifests, namespace) {
  /** @type {{ kind: string, name: string }[]} */
  const objects = [];
  const documents = manifests
    .toString()
    .split(/^---(?=\s|$)/m)
    .flatMap((document) => {
      const parsed = parse(document);
      if (parsed === undefined) return [document];
      // Kustomize would move a list's items to the end.
      const isList = /List$/.test(parsed?.kind) && parsed.items !== undefined;
      const found = [isList ? parsed.items : parsed].flat().filter((object) => object !== null);
      for (const object of found.filter((one) => one.metadata)) {
        object.metadata = prepared(object.metadata, namespace);
        objects.push({ kind: String(object.kind), name: String(object.metadata.name) });
      }
      return found.map(toJson);
    });
  return { text: documents.map((document) => `---\n${document}\n`).join(""), objects };
}

/**
 * @param {any} metadata
 * @param {string | undefined} namespace
 * @returns {object}
 */
function prepared(metadata, namespace) {
  const annotations = Object.entries(metadata.annotations ?? {});
  if (annotations.some(([key, value]) => key === LOCAL_CONFIG && String(value) !== "false")) {
    throw new Error(`Kustomize would drop ${metadata.name}, which has the annotation ${LOCAL_CONFIG}; remove that`);
  }
  return {
    ...metadata,
    namespace: metadata.namespace || namespace,
    // The API server reads an annotation without a value as "", and Kustomize as "null".
    annotations: metadata.annotations && Object.fromEntries(annotations.map(([key, value]) => [key, value ?? ""])),
  };
}

/**
 * @param {string} document
 * @returns {any} Nothing for YAML that this reader refuses, which is then left to Kustomize.
 */
function parse(document) {
  try {
    return yaml.load(document, { schema: SCHEMA, json: true }) ?? null;
  } catch {
    return undefined;
  }
}

module.exports = { readManifests, toJson };
