import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { memo } from "./memo";

const ROOT: string = join(__dirname, "..", "..");
const programs: Map<string, Buffer> = new Map();

/** The program `src/runtime/<name>.ts` as one CommonJS file that needs only node. */
export function bundledProgram(name: string): Buffer {
  return memo(programs, name, () =>
    // Run from source, the library never reads lib/, which may be older.
    __filename.endsWith(".ts")
      ? execFileSync(process.execPath, [join(ROOT, "scripts", "bundle.cjs"), name], { maxBuffer: Infinity })
      : readFileSync(join(ROOT, "lib", "programs", `${name}.cjs`)),
  );
}
