// @ts-check
// Reads what src/helm/post-render/arguments.ts writes: each step as JSON, followed by the JSON value of each of its tokens.
"use strict";
const fs = require("node:fs");

// Hiding every "1" or "dev" would garble a message and protect nothing.
const SHORTEST_SECRET = 4;

/**
 * @typedef {object} Step
 * @property {string} type
 * @property {string} label How a message names the step.
 */

/**
 * @param {string[]} args
 * @returns {{ steps: Step[], tokenValues: unknown[] }}
 */
function readSteps(args) {
  const steps = [];
  const tokenValues = [];
  for (let next = 0; next < args.length;) {
    const head = JSON.parse(args[next++]);
    const { tokens = [], ...step } = head.file ? JSON.parse(fs.readFileSync(head.file, "utf8")) : head;
    /** @type {Map<string, unknown>} */
    const values = new Map(tokens.map((/** @type {string} */ marker) => [marker, JSON.parse(args[next++])]));
    steps.push(values.size === 0 ? step : fill(step, values));
    tokenValues.push(...values.values());
  }
  return { steps, tokenValues };
}

/**
 * A marker that is a whole value takes its token's type. Any other becomes text.
 * @param {unknown} node
 * @param {Map<string, unknown>} values
 * @returns {any}
 */
function fill(node, values) {
  /** @type {(text: string) => string} */
  const inText = (text) => text.replace(/\(token_* \d+\)/g, (one) => (values.has(one) ? asText(values.get(one)) : one));
  if (typeof node === "string") return values.has(node) ? values.get(node) : inText(node);
  if (Array.isArray(node)) return node.map((item) => fill(item, values));
  if (typeof node !== "object" || node === null) return node;
  return Object.fromEntries(Object.entries(node).map(([key, item]) => [inText(key), fill(item, values)]));
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/**
 * Terraform does not mask a provider's errors, and does not tell this program which tokens are sensitive.
 * @param {string} message
 * @param {unknown[]} tokenValues
 * @returns {string}
 */
function hideTokens(message, tokenValues) {
  const forms = leaves(tokenValues)
    .filter((text) => text.length >= SHORTEST_SECRET)
    .flatMap((text) => [text, JSON.stringify(text).slice(1, -1), Buffer.from(text).toString("base64")])
    .flatMap((text) => text.split("\n").map((line) => line.trim()))
    .filter((text) => text.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  // A marker that no secret can hold keeps a short one from matching inside an earlier replacement.
  return forms.reduce((shown, form) => shown.replaceAll(form, "\0"), message).replaceAll("\0", "(token)");
}

/**
 * @param {unknown} value
 * @returns {string[]}
 */
function leaves(value) {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leaves) : [];
}

module.exports = { asText, hideTokens, readSteps };
