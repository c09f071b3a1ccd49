import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tryExec } from "../../../testbed/exec";
import { tempFolder } from "../../support/files";

test("a write that runs out of room fails, and leaves the old content", async () => {
  const cwd = tempFolder({ "lock.json": "old" });
  const source = JSON.stringify(require.resolve("../../../src/core/shared-files"));
  const program = `require(${source}).writeAtomically("lock.json", "x".repeat(100_000))`;
  const node = [process.execPath, "--require", require.resolve("tsx/cjs"), "--eval", program];
  const env = { PATH: process.env.PATH, TSX_DISABLE_CACHE: "1" };

  const { code, output } = await tryExec("sh", ["-c", 'ulimit -f 8 && exec "$@"', "sh", ...node], { cwd, env });

  expect([code, output]).toEqual([1, expect.stringContaining("EFBIG")]);
  expect([readdirSync(cwd), readFileSync(join(cwd, "lock.json"), "utf8")]).toEqual([["lock.json"], "old"]);
});
