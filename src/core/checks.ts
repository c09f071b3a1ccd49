import { fail } from "./errors";
import { hasTokens, isWholeToken } from "./tokens";

/** Checks an optional whole number. Tokens pass. */
export function checkCount(value: number | undefined, prop: string, least: number): number | undefined {
  if (value === undefined || isWholeToken(value) || hasTokens(String(value))) return value;
  if (!Number.isSafeInteger(value) || value < least) {
    fail(`${prop} is ${value}`, `pass a whole number, ${least} or more`);
  }
  return value;
}

/** Checks an optional enum. Without types, a misspelt or token value would silently get the default. */
export function checkChoice(value: string | undefined, prop: string, choices: Record<string, string>): void {
  if (value !== undefined && !Object.values(choices).includes(value)) {
    fail(`${prop} is not one of its choices`, `pass ${Object.keys(choices).join(" or ")}`);
  }
}
