// @ts-check
"use strict";
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { kustomize } = require("./kustomize.cjs");
const { readManifests } = require("./manifests.cjs");
const { ProgramError } = require("./pipe.cjs");

/**
 * @typedef {import("./kustomize.cjs").Edits} Edits
 * @typedef {import("./kustomize.cjs").Patch} Patch
 * @typedef {Edits & { namespace?: string }} PatchesStep
 */

const MAX_LISTED = 20;
const RUN = randomUUID();

/**
 * @param {PatchesStep} step
 * @param {Buffer} manifests
 * @param {string} scratch
 * @returns {Buffer}
 */
function runPatches(step, manifests, scratch) {
  const { text, objects } = readManifests(manifests, step.namespace);
  fs.writeFileSync(path.join(scratch, "manifests.yaml"), text);
  const output = applyEdits(step, scratch);
  const faults = [
    ...unmatchedPatches(step.patches, scratch).map((index) => {
      const { target } = step.patches[index];
      return `patches[${index}] matches no object: its target is ${JSON.stringify(target)}, and ${candidates(target, objects)}`;
    }),
    ...unmatchedImages(step, scratch).map((index) => `images[${index}] matches no image: ${step.images[index].name}`),
  ];
  if (faults.length > 0) {
    throw new Error(
      `${faults.join("\n")}\nCorrect it, or set optional: true. Hooks and crds/ are never post-rendered.`,
    );
  }
  return output;
}

/**
 * Kustomize does not say which patch it failed on, so a failure is repeated with fewer of them.
 * @param {Edits} edits
 * @param {string} scratch
 * @returns {Buffer}
 */
function applyEdits(edits, scratch) {
  try {
    return kustomize(edits, scratch);
  } catch (error) {
    if (!(error instanceof ProgramError) || error.outcome !== "failed") throw error;
    for (let count = 0; count <= edits.patches.length; count++) {
      try {
        kustomize({ patches: edits.patches.slice(0, count), images: [] }, scratch);
      } catch (first) {
        const culprit = count === 0 ? "the manifests could not be read" : `patches[${count - 1}] could not be applied`;
        throw new Error(`${culprit}: ${/** @type {Error} */ (first).message}`);
      }
    }
    throw error;
  }
}

/**
 * Kustomize is silent about a target that matches nothing. So, in a run whose output is thrown away, each patch is
 * preceded by one that leaves a mark on the same target.
 * @param {Patch[]} patches
 * @param {string} scratch
 * @returns {number[]}
 */
function unmatchedPatches(patches, scratch) {
  /** @type {(index: number) => Patch} */
  const marker = (index) => ({ ...patches[index], patch: [{ op: "add", path: `/${mark(index)}`, value: true }] });
  /** @type {(list: Patch[]) => Buffer} */
  const run = (list) => kustomize({ patches: list, images: [] }, scratch);
  const required = requiredOf(patches);
  if (required.length === 0) return [];
  const marked = run(patches.flatMap((patch, index) => [marker(index), patch]));
  // A patch that deletes an object takes the marks with it, so a missing one is confirmed on its own.
  return required
    .filter((index) => !marked.includes(mark(index)))
    .filter((index) => !run([...patches.slice(0, index), marker(index)]).includes(mark(index)));
}

/**
 * @param {Edits} edits
 * @param {string} scratch
 * @returns {number[]}
 */
function unmatchedImages({ patches, images }, scratch) {
  return requiredOf(images).filter((index) => {
    const marker = { name: images[index].name, newName: mark(index) };
    return !kustomize({ patches, images: [...images.slice(0, index), marker] }, scratch).includes(mark(index));
  });
}

/**
 * @param {{ optional?: boolean }[]} edits
 * @returns {number[]}
 */
function requiredOf(edits) {
  return edits.flatMap((edit, index) => (edit.optional === true ? [] : [index]));
}

/**
 * @param {number} index
 * @returns {string}
 */
function mark(index) {
  return `matched-${index}-${RUN}`;
}

/**
 * @param {Patch["target"]} target
 * @param {{ kind: string, name: string }[]} objects
 * @returns {string}
 */
function candidates(target, objects) {
  const ofKind = objects.filter(({ kind }) => kind === target.kind);
  const names = (ofKind.length > 0 ? ofKind : objects).map(({ kind, name }) => `${kind}/${name}`);
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
  return `the chart rendered ${names.slice(0, MAX_LISTED).join(", ") || "nothing"}${more}`;
}

module.exports = { runPatches };
