import { IResolvable, IResolveContext } from "cdktf";
import { escapeTemplate, expression, resolveToken, toTemplate } from "./expression";
import { lazy, lazyString } from "./lazy";
import { hasTokens } from "../core/tokens";
import { Deferred, isMap, newMap, Value } from "../core/value";

/** A user's text as a resource's string attribute: `${...}` stays text, and tokens are interpolated. */
export function encodeText(text: string): string {
  if (!hasTokens(text)) return escapeTemplate(text);
  return lazyString((context) => toTemplate(text, context));
}

/** As `encodeText`, and masked in every plan. */
export function encodeSensitiveText(text: string): string {
  return expression((toExpression) => `sensitive(${toExpression(text)})`);
}

/** A tree as a resource's dynamic attribute, such as `manifest`. Tokens keep their types. */
export function encodeTree(tree: Value): IResolvable {
  return lazy((context) => encode(tree, context));
}

function encode(value: Value, context: IResolveContext): unknown {
  if (value instanceof Deferred) return `\${${resolveToken(value.token, context)}}`;
  if (typeof value === "string") return encodeString(value, context);
  if (typeof value === "bigint") return `\${${value}}`;
  if (Array.isArray(value)) return value.map((item) => encode(item, context));
  if (!isMap(value)) return value;
  const encoded: Record<string, unknown> = newMap();
  for (const key of Object.keys(value)) encoded[encodeString(key, context)] = encode(value[key], context);
  return encoded;
}

function encodeString(text: string, context: IResolveContext): string {
  // A template that is one interpolation keeps that value's type, and this one must be a string.
  return toTemplate(text, context) + (hasTokens(text) ? '${""}' : "");
}
