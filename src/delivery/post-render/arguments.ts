import { IConstruct } from "constructs";
import { compare, shortHash } from "../../core/hash";
import { splitTokens } from "../../core/tokens";
import { Deferred, isMap, newMap, Value, ValueMap } from "../../core/value";
import { encodeText } from "../../terraform/encode";
import { expression } from "../../terraform/expression";
import { toJson } from "../../terraform/serialize";
import { stageFile } from "../../terraform/staging";

// Linux allows 128 KiB for one argument, and Windows 32,767 characters for all of them.
const MAX_INLINE_BYTES: number = 8 * 1024;

/**
 * A step as arguments of the post-renderer: its JSON with a marker for each token, then each token's value.
 * Kept apart, a sensitive token is masked alone while the plan shows the rest, the program knows what to hide from its
 * errors, and a large step can go in a file.
 */
export function stepArguments(scope: IConstruct, instructions: ValueMap): string[] {
  const literal = toJson(instructions);
  let prefix = "(token";
  while (literal.includes(`${prefix} `)) prefix += "_";
  const tokens = new Map<string, Deferred>();

  function marker(token: Deferred): string {
    const name = `${prefix} ${tokens.size})`;
    tokens.set(name, token);
    return name;
  }

  function markText(text: string): string {
    const parts = splitTokens(text);
    return parts.map((part) => (typeof part === "string" ? part : marker(new Deferred(part.token)))).join("");
  }

  function mark(value: Value): Value {
    if (value instanceof Deferred) return marker(value);
    if (typeof value === "string") return markText(value);
    if (Array.isArray(value)) return value.map(mark);
    if (!isMap(value)) return value;
    const marked = newMap();
    for (const key of Object.keys(value).sort(compare)) marked[markText(key)] = mark(value[key]);
    return marked;
  }

  const step = mark(instructions) as ValueMap;
  const json = toJson(tokens.size > 0 ? { ...step, tokens: [...tokens.keys()] } : step);
  const values = [...tokens.values()].map((token) => expression((toText) => `jsonencode(${toText(token)})`));
  return [encodeText(Buffer.byteLength(json) > MAX_INLINE_BYTES ? inFile(scope, json) : json), ...values];
}

/** The file is named by its content, so an edit changes the argument and upgrades the release. */
function inFile(scope: IConstruct, json: string): string {
  return toJson({ file: stageFile(scope, `post-render/${shortHash(json)}.json`, () => Buffer.from(json)) });
}
