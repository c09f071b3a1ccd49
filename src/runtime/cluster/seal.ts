import { randomInt, randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SEAL_LETTERS } from "../../helm/program-call";

const SIZE: number = SEAL_LETTERS.length;

/** Writes random numbers to a file that only this user can read, and returns its path. */
export function writePad(length: number): string {
  const path = join(tmpdir(), `cdktf-safe-helm-pad-${randomUUID()}`);
  writeFileSync(path, JSON.stringify(Array.from({ length }, () => randomInt(SIZE))), { flag: "wx", mode: 0o600 });
  return path;
}

/** The text that Terraform sealed. It can be read once: the pad is deleted. */
export function unseal(sealed: string, padPath: string): string {
  const pad: number[] = JSON.parse(readFileSync(padPath, "utf8"));
  rmSync(padPath);
  const letters = [...sealed].map((one, at) => SEAL_LETTERS[(SEAL_LETTERS.indexOf(one) + SIZE - pad[at]) % SIZE]);
  return Buffer.from(letters.join(""), "base64").toString();
}
