import { createHash } from "node:crypto";

export function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}

/** Enough of a digest for a file name or a line of a plan. */
export function shortHash(data: string | Buffer): string {
  return sha256(data).slice(0, 16);
}

/** Orders by code unit, which is the same in every locale. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
