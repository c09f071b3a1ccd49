import { expression } from "./expression";
import { splitTokens } from "../core/tokens";
import { Deferred, forEachLeaf, Value } from "../core/value";

/**
 * A token for a null that is sensitive if a token in the tree is; nothing for a tree without tokens. As the argument
 * of a computed attribute, it sets nothing, and masks what the provider puts there.
 */
export function nullAsSensitiveAs(tree: Value): string | undefined {
  const tokens = new Set<unknown>();
  forEachLeaf(tree, (leaf) => {
    if (leaf instanceof Deferred) tokens.add(leaf.token);
    if (typeof leaf !== "string") return;
    for (const part of splitTokens(leaf)) if (typeof part !== "string") tokens.add(part.token);
  });
  if (tokens.size === 0) return undefined;
  // `index` finds the 0 even if the rest is unknown, and its result is sensitive if any of its input is.
  const list = [0, ...[...tokens].map((token) => new Deferred(token))];
  return expression((toExpression) => `index(${toExpression(list)}, 0) == 0 ? null : null`);
}
