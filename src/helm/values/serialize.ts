import { compare } from "../../core/hash";
import { Deferred, isMap, Value, ValueMap } from "../../core/value";
import { expression } from "../../terraform/expression";
import { hasTokens, splitTokens } from "../../terraform/tokens";

// Helm reads YAML 1.1, in which these words are not strings.
const RESERVED: RegExp = /^(y|yes|n|no|true|false|on|off|null)$/i;
const PLAIN: RegExp = /^[A-Za-z_][\w./-]*$/;
// A block scalar cannot start with a blank, or show control characters, trailing blanks or several final line breaks.
const NOT_BLOCK: RegExp = /^\s|[^\n -~]| $| \n|\n\n$/;
// Terraform normalises its strings to NFC, so whatever could combine, or cannot be seen, is written as an escape.
const FRAGILE: RegExp = /[\p{C}\p{M}\p{Zl}\p{Zp}]/gu;
const NOT_ASCII: RegExp = /[^ -~]/gu;
// YAML looks this far for the colon after a key.
const MAX_SIMPLE_KEY: number = 1000;

/**
 * A tree as YAML with sorted keys, one scalar a line, so that a plan shows a line diff. Tokens become string tokens
 * that Terraform fills with JSON. The result is still plain text: pass it to `encodeText`, or put it in another tree.
 */
export function toYaml(tree: Value): string {
  return `${node(tree, "").replace(/^[ \n]/, "")}\n`;
}

/** A tree as one line of JSON, with tokens as in `toYaml`. */
export function toJson(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;
  if (isMap(value)) {
    const entries = sortedKeys(value).map((key) => `${toJson(key)}:${toJson(value[key])}`);
    return `{${entries.join(",")}}`;
  }
  if (typeof value !== "string") return scalar(value);
  return `"${quotedContent(value, (character) => character.split("").map(unicodeEscape).join(""))}"`;
}

function sortedKeys(map: ValueMap): string[] {
  return Object.keys(map).sort(compare);
}

/** What follows a `key:` or a `-`, with its leading space or line break. */
function node(value: Value, indent: string): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => node(item, `${indent}  `).replace(/^\n */, " "));
    return items.map((item) => `\n${indent}-${item}`).join("") || " []";
  }
  if (isMap(value)) {
    const entries = sortedKeys(value).map(
      (key) => `\n${indent}${keyOf(key, indent)}:${node(value[key], `${indent}  `)}`,
    );
    return entries.join("") || " {}";
  }
  return ` ${typeof value === "string" ? string(value, indent || "  ") : scalar(value)}`;
}

function keyOf(key: string, indent: string): string {
  const written = oneLine(key);
  return written.length > MAX_SIMPLE_KEY ? `? ${written}\n${indent}` : written;
}

function oneLine(text: string): string {
  return PLAIN.test(text) && !RESERVED.test(text) && !hasTokens(text)
    ? text
    : `"${quotedContent(text, unicodeEscape)}"`;
}

function string(text: string, indent: string): string {
  if (!text.slice(0, -1).includes("\n")) return oneLine(text);
  if (!NOT_BLOCK.test(text) && !hasTokens(text)) {
    const lines = text.replace(/\n$/, "").split("\n");
    return `${text.endsWith("\n") ? "|" : "|-"}\n${lines.map((line) => line && indent + line).join("\n")}`;
  }
  // An escaped line break adds nothing to the string, and keeps the plan's diff line by line.
  const lines = text.split(/(?<=\n)/).map((line) => quotedContent(line, unicodeEscape).replace(/^ /, "\\ "));
  return `"\\\n${indent}${lines.join(`\\\n${indent}`)}"`;
}

function scalar(value: null | boolean | number | bigint | Deferred): string {
  if (value instanceof Deferred) return expression((toExpression) => jsonOf(toExpression(value)));
  // YAML 1.1 parsers differ on an exponent without a decimal point.
  return typeof value === "number" ? String(value).replace(/^(-?\d)e/, "$1.0e") : String(value);
}

function quotedContent(text: string, escape: (character: string) => string): string {
  return splitTokens(text)
    .map((fragment) => {
      if (typeof fragment === "string") {
        const fragile = fragment === fragment.normalize("NFC") ? FRAGILE : NOT_ASCII;
        return JSON.stringify(fragment).slice(1, -1).replace(fragile, escape);
      }
      const token = new Deferred(fragment.token);
      return expression(
        (toExpression) => `trimsuffix(trimprefix(${jsonOf(`tostring(${toExpression(token)})`)}, "\\""), "\\"")`,
      );
    })
    .join("");
}

function unicodeEscape(character: string): string {
  const hex = character.codePointAt(0)!.toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}

/**
 * JSON is YAML, but for characters that `jsonencode` leaves raw. U+0085 would be read as a line break. The other
 * controls would be a parse error that prints the whole document, secrets included; as an escaped DEL, the provider
 * refuses them without printing anything.
 */
function jsonOf(value: string): string {
  return `replace(replace(jsonencode(${value}), "\\u0085", "\\\\u0085"), "/[\\\\x7f-\\\\x9f\\\\x{fffe}\\\\x{ffff}]/", "\\\\u007f")`;
}
