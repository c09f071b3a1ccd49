import { sha256 } from "../../core/hash";
import { memo } from "../../core/memo";

const CHECKED_OUT: symbol = Symbol.for("cdktf-safe-helm/checked out");
const fileDigests: WeakMap<Buffer, string> = new WeakMap();

/** Marks a file whose line ends depend on the system that checked it out. Those in an archive do not. */
export function fromCheckout(content: Buffer): Buffer {
  return Object.defineProperty(content, CHECKED_OUT, { value: true });
}

/** A text file from a checkout is hashed with LF line ends. As in Git, one with a NUL is not text. */
export function fileDigest(content: Buffer): string {
  return memo(fileDigests, content, () => {
    const hasCrlf = CHECKED_OUT in content && content.includes("\r\n") && !content.includes(0);
    return sha256(hasCrlf ? Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1") : content);
  });
}

export function digestOf(files: Iterable<readonly [string, Buffer]>): string {
  return sha256(JSON.stringify([...files].map(([path, content]) => [path, fileDigest(content)])));
}
