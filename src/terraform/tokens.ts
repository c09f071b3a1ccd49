import { Token, Tokenization } from "cdktf";

// CDKTF's own splitter reads a literal `${` as the start of an expression, and misses a number token after a digit or
// a dash, so strings are split here.
const EMBEDDED: RegExp = /(\$\{TfToken\[[\w:.-]+\]\}|-8\.109562\d+e\+298)/;
const ONLY_STRING_TOKEN: RegExp = /^\$\{TfToken\[[\w:.-]+\]\}$/;
const COLLECTION: RegExp = /[#&]\{TfToken\[/;

/** Literal text, or a token that Terraform writes into the text. */
export type Fragment = string | { readonly token: string | number };

export function hasTokens(text: string): boolean {
  return EMBEDDED.test(text);
}

export function splitTokens(text: string): Fragment[] {
  return text
    .split(EMBEDDED)
    .map((piece, index): Fragment => (index % 2 ? { token: piece.startsWith("$") ? piece : Number(piece) } : piece))
    .filter((fragment) => fragment !== "");
}

/** The text with a fixed word for each token. Token numbers depend on unrelated code, so they must not be hashed. */
export function maskTokens(text: string, mask: string): string {
  return splitTokens(text)
    .map((fragment) => (typeof fragment === "string" ? fragment : mask))
    .join("");
}

/** Whether a value is one token and nothing else. CDKTF encodes untyped results, such as `Fn.lookup`, as strings. */
export function isWholeToken(value: unknown): boolean {
  if (typeof value === "string") return ONLY_STRING_TOKEN.test(value);
  if (typeof value === "number" || Array.isArray(value)) return Token.isUnresolved(value);
  if (typeof value !== "object" || value === null) return false;
  return Tokenization.isResolvable(value) || (Object.keys(value).length === 1 && Token.isUnresolved(value));
}

export function holdsCollectionToken(text: string): boolean {
  return COLLECTION.test(text);
}
