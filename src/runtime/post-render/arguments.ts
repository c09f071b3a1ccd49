import { readFileSync } from "node:fs";
import { Step } from "./steps";
import { isMap, Value } from "../../core/value";

const MARKER: RegExp = /\(token_* \d+\)/g;

/** Reads what `stepArguments` writes: each step as JSON, followed by the JSON value of each of its tokens. */
export function readSteps(args: readonly string[]): { steps: Step[]; tokenValues: Value[] } {
  const steps: Step[] = [];
  const tokenValues: Value[] = [];
  let next = 0;
  while (next < args.length) {
    const head = JSON.parse(args[next++]);
    const { tokens = [], ...step } = head.file ? JSON.parse(readFileSync(head.file, "utf8")) : head;
    const values = new Map<string, Value>(tokens.map((marker: string) => [marker, JSON.parse(args[next++])]));
    steps.push(values.size === 0 ? step : fillTokens(step, values));
    tokenValues.push(...values.values());
  }
  return { steps, tokenValues };
}

/** A marker that is a whole value takes its token's type. Any other becomes text. */
function fillTokens(node: Value, values: ReadonlyMap<string, Value>): Value {
  const inText = (text: string): string =>
    text.replace(MARKER, (marker) => (values.has(marker) ? asText(values.get(marker)) : marker));
  if (typeof node === "string") return values.has(node) ? (values.get(node) as Value) : inText(node);
  if (Array.isArray(node)) return node.map((item) => fillTokens(item, values));
  if (!isMap(node)) return node;
  return Object.fromEntries(Object.entries(node).map(([key, item]) => [inText(key), fillTokens(item, values)]));
}

/** A token's value where only text fits. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
