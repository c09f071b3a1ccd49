import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The folder of public projects' files that docs/contributing.md describes. */
export const DATA = process.env.SAFE_HELM_DATA;

/** Tests that need the real data. Without it they are reported as skipped, so read it only inside a test. */
export const describeWithData = DATA ? describe : describe.skip;

export const readData = (...path: string[]) => readFileSync(join(DATA!, ...path));
