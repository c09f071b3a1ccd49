// @ts-check
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const { toJson } = require("./manifests.cjs");
const { pipeThrough, ProgramError } = require("./pipe.cjs");
const { asText } = require("./steps.cjs");

/**
 * @typedef {{ target: Record<string, unknown>, patch: any, optional?: boolean }} Patch
 * @typedef {{ name: string, newName?: string, newTag?: string, digest?: string, optional?: boolean }} Image
 * @typedef {{ patches: Patch[], images: Image[], labels?: object, annotations?: object }} Edits
 */

const COMMANDS = [
  ["kustomize", "build"],
  ["kubectl", "kustomize"],
];
const SELECTORS = ["labelSelector", "annotationSelector"];
// Kustomize's own lists include a Job's pod template and a StatefulSet's claim templates, which no upgrade may change.
const METADATA = [
  { path: "metadata" },
  ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].map((kind) => ({
    group: "apps",
    kind,
    path: "spec/template/metadata",
  })),
  { group: "batch", kind: "CronJob", path: "spec/jobTemplate/metadata" },
  { group: "batch", kind: "CronJob", path: "spec/jobTemplate/spec/template/metadata" },
];

/**
 * Has Kustomize make these edits to the `manifests.yaml` in a folder.
 * @param {Edits} edits
 * @param {string} folder
 * @returns {Buffer}
 */
function kustomize(edits, folder) {
  /** @type {(name: string, content: unknown) => string} */
  const file = (name, content) => {
    fs.writeFileSync(path.join(folder, name), toJson(content));
    return name;
  };
  file("kustomization.yaml", {
    resources: ["manifests.yaml"],
    // Helm creates objects in the order in which it gets them back.
    sortOptions: { order: "fifo" },
    // Kustomize quotes an inline patch in its errors, and only names one that is in a file.
    patches: edits.patches.map(({ target, patch }, index) => ({
      path: file(`patch-${index}.json`, identified(patch)),
      target: selector(target),
    })),
    images: edits.images.map((image) => textValues({ ...image, name: exactly(image.name), optional: undefined })),
    transformers: [
      ...(edits.labels ? [file("labels.json", transformer("LabelTransformer", "labels", edits.labels))] : []),
      ...(edits.annotations
        ? [file("annotations.json", transformer("AnnotationsTransformer", "annotations", edits.annotations))]
        : []),
    ],
  });
  return build(folder);
}

/**
 * @param {string} folder
 * @returns {Buffer}
 */
function build(folder) {
  for (const [program, command] of COMMANDS) {
    try {
      return pipeThrough(program, [command, "."], "", folder);
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      if (error.outcome === "missing") continue;
      throw new ProgramError(withoutContent(error.message).replace(/^it/, `${program} ${command}`), error.outcome);
    }
  }
  throw new Error("patches need kustomize or kubectl, and neither is on PATH; install one where Terraform runs");
}

/**
 * Kustomize quotes pieces of manifests and patches in its errors, even whole Secrets.
 * @param {string} message
 * @returns {string}
 */
function withoutContent(message) {
  return message
    .replace(/map\[string\]interface \{\}.*: (?=yaml: |json: )/s, "")
    .replace(/(:? node contents:|[:,] value:| in object \{| `[^`]*` into |map\[[^\]]*(:|\]interface)).*/s, "");
}

/**
 * Kustomize wants a kind and a name in a strategic merge patch, and ignores them when there is a target.
 * @param {any} patch
 * @returns {unknown}
 */
function identified(patch) {
  return Array.isArray(patch) ? patch : { kind: "Any", ...patch, metadata: { name: "any", ...patch.metadata } };
}

/**
 * @param {Record<string, unknown>} target
 * @returns {Record<string, string>}
 */
function selector(target) {
  const fields = Object.entries(textValues(target));
  return Object.fromEntries(fields.map(([field, text]) => [field, SELECTORS.includes(field) ? text : exactly(text)]));
}

/**
 * Kustomize reads names as regular expressions, in which `web.a` would match `web-a`.
 * @param {unknown} name
 * @returns {string}
 */
function exactly(name) {
  return asText(name).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/**
 * @param {object} map
 * @returns {Record<string, string>}
 */
function textValues(map) {
  const entries = Object.entries(map).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, asText(value)]));
}

/**
 * @param {string} kind
 * @param {string} field
 * @param {object} pairs
 * @returns {object}
 */
function transformer(kind, field, pairs) {
  const fieldSpecs = METADATA.map((place) => ({ ...place, path: `${place.path}/${field}`, create: true }));
  return { apiVersion: "builtin", kind, metadata: { name: field }, [field]: textValues(pairs), fieldSpecs };
}

module.exports = { kustomize };
