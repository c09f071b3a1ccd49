import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { App, TerraformStack } from "cdktf";
import { ChartSource } from "../../../src";
import { sha256 } from "../../../src/core/hash";
import { Chart } from "../../../src/helm/chart/chart";
import { pinnedTools } from "../../../testbed/tools";
import { inFolder } from "../../support/files";
import { packagedChart, Repository } from "../../support/repository";
import { notices, staged, User } from "../../support/repository-user";

let repository: Repository;
let user: User;

beforeAll(async () => (repository = await Repository.start()));
beforeEach(() => (user = new User(pinnedTools())));

const chart = (name: string, version: string) => ChartSource.fromRepository({ url: repository.url, name, version });
const versions = () => user.locked.map((entry) => `${entry.name} ${entry.requested} ${entry.version}`);
const FROZEN = { SAFE_HELM_LOCK: "frozen" };

test("the lock file's format", async () => {
  const [b, a] = [await repository.publish("b", "1.0.0"), await repository.publish("a", "1.2.0")];
  user.synth([chart("b", "1.0.0"), chart("a", "^1.0.0")]);
  expect(readFileSync(user.lockFile, "utf8")).toBe(`{
  "formatVersion": 1,
  "charts": [
    {
      "repository": "${repository.url}",
      "name": "a",
      "requested": "^1.0.0",
      "version": "1.2.0",
      "sha256": "${a}"
    },
    {
      "repository": "${repository.url}",
      "name": "b",
      "requested": "1.0.0",
      "version": "1.0.0",
      "sha256": "${b}"
    }
  ]
}
`);
});

test("a range stays where it resolved until that chart is updated", async () => {
  for (const name of ["web", "db"]) await repository.publish(name, "1.0.0");
  const charts = [chart("web", "^1.0.0"), chart("db", "^1.0.0")];
  user.synth(charts);
  for (const name of ["web", "db"]) await repository.publish(name, "1.1.0");

  user.emptyCache();
  expect(staged(user.synth(charts, FROZEN))).toEqual(["1.0.0 first"]);

  expect(staged(user.synth(charts, { SAFE_HELM_UPDATE: "web" }))).toEqual(["1.1.0 first"]);
  expect(notices).toContain(`locked chart web 1.1.0 from ${repository.url} (was 1.0.0) in helm-charts.lock.json`);
  expect(versions()).toEqual(["db ^1.0.0 1.0.0", "web ^1.0.0 1.1.0"]);

  user.synth(charts, { SAFE_HELM_UPDATE: "*" });
  expect(versions()).toEqual(["db ^1.0.0 1.1.0", "web ^1.0.0 1.1.0"]);
});

test("of two ranges of one chart, one can be updated alone", async () => {
  for (const version of ["1.0.0", "2.0.0"]) await repository.publish("twice", version);
  const charts = [chart("twice", "1.x"), chart("twice", "2.x")];
  user.synth(charts);
  for (const version of ["1.1.0", "2.1.0"]) await repository.publish("twice", version);
  user.synth(charts, { SAFE_HELM_UPDATE: `${repository.url}/twice@2.0.0` });
  expect(versions()).toEqual(["twice 1.x 1.0.0", "twice 2.x 2.1.0"]);
});

test("a republished version is refused by every path, until its digest is named", async () => {
  const before = await repository.publish("moved", "1.0.0");
  const charts = [chart("moved", "1.0.0"), chart("moved", "~1.0")];
  user.synth(charts);
  const lock = readFileSync(user.lockFile, "utf8");
  const after = await repository.publish("moved", "1.0.0", "second");
  expect(staged(user.synth(charts))).toEqual(["1.0.0 first"]);

  const colleague = new User(pinnedTools(), { "helm-charts.lock.json": lock });
  expect(colleague.failure(charts)).toBe(
    `[prod/r0] chart moved 1.0.0 from ${repository.url} differs from helm-charts.lock.json: the lock has ` +
      `sha256:${before}, but the server sent sha256:${after}; if you trust the new content, synthesize once with ` +
      `SAFE_HELM_UPDATE=moved@sha256:${after}, and commit the lock file`,
  );
  expect(colleague.failure(charts, FROZEN)).toContain("and without SAFE_HELM_LOCK=frozen");
  expect(existsSync(colleague.cachePath(after))).toBe(false);
  expect(user.failure(chart("moved", "*"))).toContain("differs from");
  expect(user.failure(charts, { SAFE_HELM_UPDATE: "*" })).toContain(`SAFE_HELM_UPDATE=*,moved@sha256:${after},`);
  expect(user.failure(charts, { SAFE_HELM_UPDATE: `moved@sha256:${"0".repeat(64)}` })).toContain("differs from");
  expect(readFileSync(user.lockFile, "utf8")).toBe(lock);

  // The old content is still in this user's cache, and a newer version must not come in with the new content.
  await repository.publish("moved", "1.0.1");
  const accepted = user.synth(charts, { SAFE_HELM_UPDATE: `moved@sha256:${after}` });
  expect([...staged(accepted), ...staged(accepted, "r1")]).toEqual(["1.0.0 second", "1.0.0 second"]);
  expect(readFileSync(user.lockFile, "utf8")).toBe(lock.replaceAll(before, after));
});

test("a version that is replaced by a rebuild with another suffix is refused too", async () => {
  await repository.publish("rebuilt", "1.0.0");
  user.synth(chart("rebuilt", "1.0.0"));
  repository.put("rebuilt-1.0.0.tgz", "withdrawn");
  await repository.publish("rebuilt", "1.0.0+again");
  user.emptyCache();
  expect(user.failure(chart("rebuilt", "1.0.0"))).toContain("differs from helm-charts.lock.json");
});

test("when another app locks a range first, its choice stands", async () => {
  const elsewhere = await Repository.start();
  await elsewhere.publish("early", "1.0.0");
  await repository.publish("raced", "1.0.0");
  const stack = new TerraformStack(new App({ outdir: join(user.folder, "slow") }), "slow");
  const load = (source: ChartSource) => inFolder(user.folder, () => source._load(stack) as Chart, user.env);
  load(ChartSource.fromRepository({ url: elsewhere.url, name: "early", version: "1.x" }));
  user.synth(chart("raced", "1.x"));
  await repository.publish("raced", "1.1.0");

  expect(load(chart("raced", "1.x")).metadata.version).toBe("1.0.0");
  expect(repository.takeRequests()).toContain("raced-1.1.0.tgz");
  expect(versions().sort()).toEqual(["early 1.x 1.0.0", "raced 1.x 1.0.0"]);
});

test("a damaged cache entry is fetched again, and a cache that cannot be written is only reported", async () => {
  const digest = await repository.publish("cached", "1.0.0");
  user.synth(chart("cached", "1.0.0"));
  writeFileSync(user.cachePath(digest), packagedChart("cached", "1.0.0", "edited"));

  expect(staged(user.synth(chart("cached", "1.0.0"), FROZEN))).toEqual(["1.0.0 first"]);
  expect(notices).toContain(`${user.cachePath(digest)} is damaged, and will be replaced`);
  expect(sha256(readFileSync(user.cachePath(digest)))).toBe(digest);

  expect(staged(user.synth(chart("cached", "1.0.0"), { SAFE_HELM_CACHE: user.lockFile }))).toEqual(["1.0.0 first"]);
  expect(notices.at(-1)).toMatch(/^cannot write the cache .*; set SAFE_HELM_CACHE to a writable folder$/);
});

test("a chart that was published without its dependency is refused", async () => {
  const dependencies = [{ name: "db", version: "1.0.0", repository: repository.url }];
  const files = { "Chart.yaml": JSON.stringify({ apiVersion: "v2", name: "bare", version: "1.0.0", dependencies }) };
  await repository.publish("bare", "1.0.0", "first", files);
  expect(user.failure(chart("bare", "1.0.0"))).toContain("lacks its dependency db; choose another version");
});
