import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { App, TerraformStack } from "cdktf";
import { chart, entry, lockOf, NEEDS_HELM, URL, warmUser } from "./seeded";
import { ChartSource, SafeHelmRelease } from "../../../../src";
import { readSettings } from "../../../../src/helm/remote/settings";
import { exec } from "../../../../testbed/exec";
import { inFolder, tempFolder, writeFiles } from "../../../support/files";
import { notices, staged } from "../../../support/repository-user";

const web = entry("web", "^1.0.0", "1.2.0");
const FROZEN = { SAFE_HELM_LOCK: "frozen" };

test("a warm synth leaves the lock as it is, with its unused entries, however the URL is spelled", () => {
  const text = `\ufeff${lockOf(web, entry("old", "1.0.0"), web).replaceAll("\n", "\r\n")}`;
  const user = warmUser([web], { "helm-charts.lock.json": text });
  const source = ChartSource.fromRepository({
    url: "HTTPS://Charts.Example.com/stable/",
    name: "web",
    version: "^1.0.0",
  });
  for (const env of [{}, FROZEN]) expect(staged(user.synth(source, env))).toEqual(["1.2.0 first"]);
  expect(readFileSync(user.lockFile, "utf8")).toBe(text);
  expect(notices).toEqual([]);
});

test("pinning a range to its version needs no network, but is a change that frozen mode refuses", () => {
  const user = warmUser([web]);
  expect(user.failure(chart("web", "1.2.0"), FROZEN)).toBe(
    `[prod/r0] chart web 1.2.0 from ${URL} is not in ${user.lockFile}, and SAFE_HELM_LOCK=frozen forbids adding it; ` +
      "synthesize once without that variable, and commit the lock file",
  );
  expect(user.locked).toEqual([web]);
  user.synth(chart("web", "1.2.0"));
  expect(user.locked).toEqual([entry("web", "1.2.0"), web]);
});

test("frozen mode makes no lock file", () => {
  const user = warmUser([web]);
  rmSync(user.lockFile);
  expect(user.failure(chart("web", "^1.0.0"), FROZEN)).toContain("forbids adding it");
  expect(existsSync(user.lockFile)).toBe(false);
});

test("another range or repository is not answered from the lock", () => {
  const mirror = ChartSource.fromRepository({ url: `${URL}-mirror`, name: "web", version: "^1.0.0" });
  for (const source of [chart("web", "^1.1.0"), mirror]) expect(warmUser([web]).failure(source)).toContain(NEEDS_HELM);
});

test("pruning keeps what any stack uses", () => {
  const db = entry("db", "1.0.0");
  const user = warmUser([db, entry("web", "0.9.0"), web]);
  const synth = () => {
    const app = new App({ outdir: join(user.folder, "cdktf.out") });
    for (const { name, requested } of [web, db]) {
      const stack = new TerraformStack(app, name);
      new HelmProvider(stack, "helm");
      new SafeHelmRelease(stack, name, { name, chart: chart(name, requested) });
    }
    app.synth();
  };
  inFolder(user.folder, synth, { ...user.env, SAFE_HELM_LOCK: "prune" });
  expect(user.locked).toEqual([db, web]);
  expect(notices).toEqual([`unlocked chart web 0.9.0 from ${URL}`]);
});

test.each(["wbe", "web@9.9.9", "web@sha256:abc"])("an update of %s matches nothing, and is an error", (selector) => {
  expect(warmUser([web]).failure(chart("web", "^1.0.0"), { SAFE_HELM_UPDATE: selector })).toBe(
    `[prod] SAFE_HELM_UPDATE names "${selector}", which this app does not fetch; choose from web@1.2.0`,
  );
});

test.each<[string, string | Buffer]>([
  ["has a merge conflict; take either side", `<<<<<<< HEAD\n${lockOf(web)}\n=======\n>>>>>>> main\n`],
  ["is not valid JSON", ""],
  ["is not UTF-8", Buffer.from(lockOf(web), "utf16le")],
  ["formatVersion 2, which is newer than this library; upgrade", '{"formatVersion": 2}'],
  ['lacks "formatVersion": 1 or the list "charts"', "null"],
  ["charts[1] has no valid repository", lockOf(web, null)],
  ["charts[0] has no valid sha256", lockOf({ ...web, sha256: "../other" })],
  ["entries for web ^1.0.0 that disagree", lockOf(web, entry("web", "^1.0.0", "1.3.0"))],
  ["entries for web ^1.0.0 that disagree", lockOf(web, { ...web, requested: "1.2.0", sha256: "0".repeat(64) })],
  ["the sha256 of version 1.2.0; delete that entry", lockOf({ ...web, version: "1.3.0" })],
])("a faulty lock is refused and kept: %s", (message, content) => {
  const user = warmUser([web], { "helm-charts.lock.json": content });
  expect(user.failure(chart("web", "^1.0.0"))).toContain(message);
  expect(readFileSync(user.lockFile)).toEqual(Buffer.from(content));
});

test("a lock that is a symlink stays one, and what a killed synth left does not block it", () => {
  const user = warmUser([web]);
  const common = tempFolder({ "lock.json": lockOf(web), ".lock.json.partial-00": "{" });
  mkdirSync(join(common, ".lock.json.busy"));
  for (const name of readdirSync(common)) utimesSync(join(common, name), 0, 0);
  rmSync(user.lockFile);
  symlinkSync(join(common, "lock.json"), user.lockFile);

  user.synth(chart("web", "1.2.0"));

  expect(lstatSync(user.lockFile).isSymbolicLink()).toBe(true);
  expect(user.locked).toHaveLength(2);
  expect(readdirSync(common)).toEqual(["lock.json"]);
});

test("processes that change the lock at once lose nothing", async () => {
  const path = join(tempFolder(), "lock.json");
  const program = `
    const { changeLock } = require(${JSON.stringify(require.resolve("../../../../src/helm/remote/lock-file"))});
    for (let index = 0; index < 60; index++) {
      const entry = { ...${JSON.stringify(web)}, name: process.pid + "-" + index };
      changeLock(${JSON.stringify(path)}, (entries) => [...entries, entry]);
    }`;
  const args = ["--require", require.resolve("tsx/cjs"), "--eval", program];
  await Promise.all([1, 2, 3].map(() => exec(process.execPath, args, { env: process.env })));
  expect(JSON.parse(readFileSync(path, "utf8")).charts).toHaveLength(180);
});

test("the lock is beside cdktf.json, and the cache is the user's", () => {
  const root = tempFolder({ "infra/src/main.ts": "" });
  const settings = (cdktfJson?: string) =>
    inFolder(join(root, "infra/src"), () => readSettings(cdktfJson, "helm"), { XDG_CACHE_HOME: join(root, "cache") });
  expect(settings().lockFile).toBe(join(root, "infra/src/helm-charts.lock.json"));
  writeFiles(root, { "infra/cdktf.json": "{}" });
  expect(settings().lockFile).toBe(join(root, "infra/helm-charts.lock.json"));
  expect(settings("../../cdktf.json").lockFile).toBe(join(root, "helm-charts.lock.json"));
  expect(settings().cacheFolder).toBe(join(root, "cache/cdktf-safe-helm"));
});
