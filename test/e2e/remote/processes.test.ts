import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { sha256 } from "../../../src/core/hash";
import { exec } from "../../../testbed/exec";
import { pinnedTools } from "../../../testbed/tools";
import { PASSWORD, USERNAME } from "../../support/registry";
import { Repository } from "../../support/repository";
import { filesWithSecret, User } from "../../support/repository-user";

const login = `${USERNAME}:${PASSWORD}`;
const APP = ["--require", require.resolve("tsx/cjs"), join(__dirname, "app.ts")];
// Without its cache, tsx leaves nothing in the temporary folder.
const optionsOf = (user: User) => ({
  cwd: user.folder,
  env: { ...user.env, SECRET: PASSWORD, TSX_DISABLE_CACHE: "1" },
});

test("apps that synthesize at once share the cache and the lock, and lose no entry", async () => {
  const repository = await Repository.start({ login });
  const names = ["a", "b", "c", "common"];
  for (const name of names) await repository.publish(name, "1.0.0");
  const user = new User(pinnedTools());

  const synth = (own: string) => exec(process.execPath, [...APP, own, repository.url, "common", own], optionsOf(user));
  await Promise.all(["a", "b", "c"].map(synth));

  expect(user.locked.map((entry) => entry.name)).toEqual(names);
  const digests = user.locked.map((entry) => entry.sha256);
  expect(digests.map((digest) => sha256(readFileSync(user.cachePath(digest))))).toEqual(digests);
  expect(readdirSync(dirname(user.cachePath("")))).toHaveLength(names.length);
  const files = ["cdktf.json", "helm-charts.lock.json", "safe-helm-identities.jsonl"];
  expect(readdirSync(user.folder).sort()).toEqual(["a", "b", "c", ...files]);
});

test("a synth that is killed during a download leaves no lock entry or password, and the next one works", async () => {
  const repository = await Repository.start({ login, fault: "stall" });
  const digest = await repository.publish("web", "1.0.0");
  const user = new User(pinnedTools());
  const args = [...APP, "out", repository.url, "web"];

  const child = spawn(process.execPath, args, { ...optionsOf(user), detached: true, stdio: "ignore" });
  const exited = once(child, "exit");
  while (child.exitCode === null && !repository.takeRequests().includes("web-1.0.0.tgz")) await setTimeout(100);
  process.kill(-child.pid!, "SIGKILL");
  expect(await exited).toEqual([null, "SIGKILL"]);

  expect(user.locked).toEqual([]);
  expect(readdirSync(user.env.TMPDIR!).join()).toContain("safe-helm-fetch-");
  if (process.platform === "linux") expect(filesWithSecret(login, user.env.TMPDIR!, user.env.HOME!)).toEqual([]);

  repository.behave({ login });
  const { cwd, env } = optionsOf(user);
  const { stdout } = await exec(process.execPath, args, { cwd, env: { ...env, CDKTF_OUTDIR: "out" } });
  expect(stdout).toContain(`cdktf-safe-helm: fetching chart web ^1.0.0 from ${repository.url}\n`);
  expect(user.locked).toMatchObject([{ sha256: digest }]);
});
