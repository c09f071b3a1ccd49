import { Outcome } from "./outcome";
import { Schema } from "./schema";
import { Value, valueAt } from "../../core/value";

/**
 * Helm changed validators in 3.18.5. The earlier one, which provider 3.1.1 embeds, knows drafts 4, 6 and 7, reads any
 * other as draft 7, and always checks `format`. The later one follows each draft up to 2020-12, its default.
 */
export type Generation = "earlier" | "later";

export interface Dialect {
  /** 4, 6, 7, 2019 or 2020. */
  readonly draft: number;
  readonly checksFormats: boolean;
}

/** What a keyword needs in order to check a value. */
export interface Context extends Dialect {
  readonly schema: Schema;
  /** Checks an item, a key, or the value of a key. */
  check(rule: Value, value: Value): Outcome;
}

export function dialectOf(schema: Schema, generation: Generation): Dialect {
  const declared = String(valueAt(schema.root, ["$schema"]));
  if (generation === "earlier") {
    const known = /^http:\/\/json-schema\.org\/draft-0([46])\/schema#?$/.exec(declared);
    return { draft: Number(known?.[1] ?? 7), checksFormats: true };
  }
  const draft = Number(/draft(?:-0|\/)([467]|2019)\b/.exec(declared)?.[1] ?? 2020);
  return { draft, checksFormats: draft < 2019 };
}
