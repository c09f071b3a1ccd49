import { fail } from "../../core/errors";
import { MIB } from "../../core/limits";

const BOM: Buffer = Buffer.from([0xef, 0xbb, 0xbf]);

/** Helm's limits for an unpacked chart. */
export const MAX_FILE_BYTES: number = 5 * MIB;
export const MAX_CHART_BYTES: number = 100 * MIB;
/** This library's. */
export const MAX_CHART_FILES: number = 100_000;
export const MAX_SUBCHART_DEPTH: number = 30;
export const MAX_INSTANCES: number = 2_000;

export type SizeCheck = (path: string, bytes: number) => void;

/** Returns a check to call with each file of one chart and its subcharts, before it is read. */
export function sizeCheck(label: string): SizeCheck {
  let [total, count] = [0, 0];
  return (path, bytes) => {
    if (++count > MAX_CHART_FILES) fail(`${label} has more than ${MAX_CHART_FILES} files`, "add some to .helmignore");
    if (bytes > MAX_FILE_BYTES) {
      fail(`${label} has the file ${path}, which is past Helm's limit of 5 MiB`, "shrink it, or add it to .helmignore");
    }
    total += bytes;
    if (total >= MAX_CHART_BYTES) chartTooBig(label);
  };
}

export function chartTooBig(label: string): never {
  fail(`${label} is past Helm's limit of 100 MiB`, "add what Helm does not need to .helmignore");
}

/** Helm drops one byte order mark from every file that it loads. */
export function withoutBom(content: Buffer): Buffer {
  return content.subarray(0, 3).equals(BOM) ? content.subarray(3) : content;
}

/** What to store so that Helm loads `content`. */
export function surviveBomRemoval(content: Buffer): Buffer {
  return withoutBom(content) === content ? content : Buffer.concat([BOM, content]);
}
