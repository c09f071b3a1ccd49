import { forEachLeaf, Value } from "../../core/value";

// Hiding every "1" or "dev" would garble a message and protect nothing.
const SHORTEST_SECRET: number = 4;

/** Terraform does not mask a provider's errors, and does not tell this program which tokens are sensitive. */
export function hideTokens(message: string, tokenValues: Value[]): string {
  const texts: string[] = [];
  forEachLeaf(tokenValues, (leaf) => ["string", "number"].includes(typeof leaf) && texts.push(String(leaf)));
  const forms = texts
    .filter((text) => text.length >= SHORTEST_SECRET)
    .flatMap((text) => [text, JSON.stringify(text).slice(1, -1), Buffer.from(text).toString("base64")])
    .flatMap((text) => text.split("\n").map((line) => line.trim()))
    .filter((text) => text.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  // A marker that no secret can hold keeps a short one from matching inside an earlier replacement.
  return forms.reduce((shown, form) => shown.replaceAll(form, "\0"), message).replaceAll("\0", "(token)");
}
