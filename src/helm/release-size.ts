import { gzipSync } from "node:zlib";

/** A release is stored in one Secret, gzipped and in base64. */
const MAX_SECRET_BYTES: number = 1024 * 1024;
/** Room for the chart's templates, the release's metadata, and what is carried over from live objects. */
const RESERVE_BYTES: number = 48 * 1024;
const BUDGET: number = ((MAX_SECRET_BYTES - RESERVE_BYTES) * 3) / 4;

/** How many releases it would take to store these texts. More than one means that Helm would fail. */
export function releasesNeeded(stored: readonly string[]): number {
  const text = Buffer.from(stored.join(""));
  // Helm compresses as hard as it can, so what fits at the fastest level fits.
  if (text.length <= BUDGET || gzipSync(text, { level: 1 }).length <= BUDGET) return 1;
  return Math.ceil(gzipSync(text).length / BUDGET);
}
