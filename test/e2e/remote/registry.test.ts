import { HELMS } from "./helms";
import { ChartSource, OciChartOptions } from "../../../src";
import { exec } from "../../../testbed/exec";
import { describeWithRegistry, PASSWORD, Registry, USERNAME } from "../../support/registry";
import { packagedChart, Repository } from "../../support/repository";
import { filesWithSecret, notices, staged, User } from "../../support/repository-user";

test.each(HELMS)("%s gives up on a registry that hangs", async (_, helm) => {
  const silent = await Repository.start({ fault: "hang" });
  const chart = ChartSource.fromOci({ url: silent.url.replace("http", "oci"), version: "1.0.0", plainHttp: true });
  expect(new User(helm).failure(chart, { SAFE_HELM_FETCH_TIMEOUT: "1" })).toContain("no answer within 1 s");
});

for (const [name, helm] of HELMS) {
  describeWithRegistry(`${name} with a registry that has no login`, () => {
    let registry: Registry;
    beforeAll(async () => (registry = await Registry.start("public")));
    const chart = (path: string, version: string, plainHttp = true) =>
      ChartSource.fromOci({ url: `${registry.url}/${path}`, version, plainHttp });

    test("a range resolves to a tag, which a cold cache fetches again", async () => {
      const user = new User(helm);
      await registry.publish("web", "1.0.0");
      const sha256 = await registry.publish("web", "1.1.0+build.7");
      expect(staged(user.synth(chart("web", "^1.0.0")))).toEqual(["1.1.0+build.7 first"]);
      expect(user.locked).toEqual([
        { repository: registry.url, name: "web", requested: "^1.0.0", version: "1.1.0+build.7", sha256 },
      ]);

      await registry.publish("web", "1.2.0");
      user.emptyCache();
      expect(staged(user.synth(chart("web", "^1.0.0")))).toEqual(["1.1.0+build.7 first"]);
      expect(staged(user.synth(chart("web", "^1.0.0"), { SAFE_HELM_UPDATE: "web" }))).toEqual(["1.2.0 first"]);
    });

    test("a tag that was pushed again is refused until it is accepted", async () => {
      const user = new User(helm);
      const before = await registry.publish("moved", "1.0.0");
      user.synth(chart("moved", "1.0.0"));
      const after = await registry.publish("moved", "1.0.0", "second");
      user.emptyCache();
      expect(user.failure(chart("moved", "1.0.0"))).toContain(`sha256:${before}, but the server sent sha256:${after}`);
      const accepted = user.synth(chart("moved", "1.0.0"), { SAFE_HELM_UPDATE: `moved@sha256:${after}` });
      expect(staged(accepted)).toEqual(["1.0.0 second"]);
    });

    test("a truncated layer, a missing tag and missing TLS are reported", async () => {
      const user = new User(helm);
      registry.damage(await registry.publish("half", "1.0.0"), packagedChart("half", "1.0.0").subarray(0, 100));
      expect(user.failure(chart("half", "1.0.0"))).toMatch(/could not be fetched: .*; the download was cut short/);
      expect(user.failure(chart("half", "2.0.0"))).toMatch(
        /not found; check the URL, the chart's name and its version/,
      );
      // Helm 3.19 goes on without TLS by itself.
      if (name === "Helm 4") expect(user.failure(chart("half", "1.0.0", false))).toContain("; set plainHttp if it has");
      expect(user.locked).toEqual([]);
    });

    test("with the registry off, only a cold synth fails", async () => {
      const user = new User(helm);
      const doomed = await Registry.start("public");
      await doomed.publish("web", "1.0.0");
      const source = ChartSource.fromOci({ url: `${doomed.url}/web`, version: "1.x", plainHttp: true });
      const cold = user.synth(source);
      await doomed.stop();
      expect(user.synth(source, { PATH: "/nonexistent" }).json).toEqual(cold.json);
      user.emptyCache();
      expect(user.failure(source)).toContain("connection refused");
    });
  });

  describeWithRegistry(`${name} with a registry that has TLS and a login`, () => {
    let registry: Registry;
    beforeAll(async () => {
      registry = await Registry.start("private");
      await registry.publish("web", "1.0.0");
    });
    const web = (options: Partial<OciChartOptions> = {}) =>
      ChartSource.fromOci({ url: `${registry.url}/web`, version: "^1.0.0", caFile: registry.caFile, ...options });

    test("the login comes from props, and is stored nowhere", () => {
      const user = new User(helm);
      const wrong = user.failure(web({ username: USERNAME, password: "wrong s3cret" }));
      expect(wrong).toContain("; check the username and password, or log in with helm registry login");
      expect(user.failure(web({ caFile: undefined }))).toContain("; pass the server's certificate authority as caFile");

      expect(staged(user.synth(web({ username: USERNAME, password: PASSWORD })))).toEqual(["1.0.0 first"]);
      expect(filesWithSecret(`${USERNAME}:${PASSWORD}`, user.folder, user.env.HOME!, user.env.TMPDIR!)).toEqual([]);
      expect([wrong, ...notices].join()).not.toContain("s3cret");
    });

    test("the login comes from helm registry login, also where a repository's index points here", async () => {
      const user = new User(helm);
      expect(user.failure(web())).toMatch(/basic credential not found; .* log in with helm registry login/);
      const flags = [`--ca-file=${registry.caFile}`, `--username=${USERNAME}`, "--password-stdin"];
      await exec("helm", ["registry", "login", registry.host, ...flags], { env: user.env, input: PASSWORD });
      expect(staged(user.synth(web()))).toEqual(["1.0.0 first"]);

      const repository = await Repository.start();
      repository.link("web", "1.0.0", `${registry.url}/web:1.0.0`);
      const linked = ChartSource.fromRepository({ url: repository.url, name: "web", version: "^1.0.0" });
      expect(staged(user.synth(linked, { SSL_CERT_FILE: registry.caFile }))).toEqual(["1.0.0 first"]);
    });
  });
}
