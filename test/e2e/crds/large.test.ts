import { createHash } from "node:crypto";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { RemovalPolicy } from "../../../src";
import { ControlPlane, startControlPlane } from "../../../testbed/control-plane";
import { configMap } from "../../support/charts";
import { operatorChart, STRING, widgetCrd, widgetProject, yaml } from "../../support/crds";
import { Project } from "../../support/project";
import { DATA, describeWithData, readData } from "../../support/real-data";
import { crdAware } from "../../support/release";

test("CRDs that would overflow one release install from crds/, from templates and from files", async () => {
  const { project, widgets } = await widgetProject();
  const noise = (seed: string) => createHash("shake256", { outputLength: 200_000 }).update(seed).digest("base64");
  const crd = (plural: string) =>
    widgetCrd(widgets.group, { a: { ...STRING, description: noise(plural) } }, {}, plural);
  const inFolder = (folder: string, ...plurals: string[]) =>
    Object.fromEntries(plurals.map((one) => [`${folder}/${one}.yaml`, yaml(crd(one))]));
  const seen = { values: "{{ toJson .Values | quote }}", file: '{{ .Files.Get "note.txt" }}' };
  const strict = { properties: { tag: STRING }, additionalProperties: false };
  project.write(
    operatorChart({
      ...inFolder("crds", "ones", "twos", "threes", "elevens"),
      ...inFolder("templates/crds", "fours", "fives", "sevens", "eights", "nines", "tens"),
      ...inFolder("files", "dozens"),
      "templates/files.yaml": '{{ range $path, $_ := .Files.Glob "files/*" }}\n---\n{{ $.Files.Get $path }}{{ end }}',
      "templates/a/b/c/seen.yaml": configMap(seen, "seen"),
      "note.txt": "hello",
      "values.schema.json": JSON.stringify({ $ref: "#/definitions/all", definitions: { all: strict } }),
    }),
  );
  const deploy = (tag: string) =>
    project.deploy(crdAware(project, { crdRemovalPolicy: RemovalPolicy.DESTROY, values: { tag } }));
  const sample = ["ones", "tens", "dozens"];
  const live = () => Promise.all(sample.map((one) => project.cluster.get("crd", `${one}.${widgets.group}`)));

  await deploy("a");
  const before = await live();
  expect(before.map(({ spec }) => spec.versions)).toEqual(sample.map((one) => crd(one).spec.versions));
  await deploy("b");
  expect((await project.get("configmap", "seen")).data).toEqual({ values: '{"tag":"b"}', file: "hello" });
  expect((await live()).map(({ metadata }) => metadata.uid)).toEqual(before.map(({ metadata }) => metadata.uid));
  const stored = JSON.parse(await project.kubectl("get", "secrets", "--selector=name=web", "--output=json"));
  expect(stored.items.map(({ data }: any) => data.release.length < 100_000)).toEqual([true, true]);
  await project.expectEmptyPlan();
  await project.terraform.destroy();
});

describeWithData("real CRDs", () => {
  // These CRDs would slow every other test's discovery, so they get a control plane of their own.
  let plane: ControlPlane;
  beforeAll(async () => void (plane = await startControlPlane()));
  afterAll(() => plane.stop());

  test("Istio goes from a plain 1.20 to 1.22 and templated 1.27 with every object intact, and not back", async () => {
    const project = await Project.create({}, { cluster: plane.cluster });
    const ship = (version: string) => {
      rmSync(join(project.folder, "chart"), { recursive: true, force: true });
      const crds = readData("istio", version, "crd-all.gen.yaml");
      const template =
        '{{ range .Files.Get "files/all.yaml" | splitList "\\n---\\n" }}\n---\n{{ fromYaml . | toYaml }}\n{{ end }}';
      project.write(
        operatorChart(
          version === "1.27.0"
            ? { "files/all.yaml": crds, "templates/crds.yaml": template }
            : { "crds/all.yaml": crds },
        ),
      );
    };
    const create = (name: string, apiVersion: string, http: object) =>
      project.cluster.apply(
        {
          apiVersion: `networking.istio.io/${apiVersion}`,
          kind: "VirtualService",
          metadata: { name },
          spec: { hosts: [name], http: [{ route: [{ destination: { host: name } }], ...http }] },
        },
        `--namespace=${project.namespace}`,
      );
    const objects = async () =>
      JSON.parse(
        await project.kubectl("get", "virtualservices.v1beta1.networking.istio.io", "--output=json"),
      ).items.map((one: any) => [one.metadata.uid, one.spec]);
    const crd = () => project.cluster.get("crd", "virtualservices.networking.istio.io");

    ship("1.20.0");
    await project.deploy(
      (stack) =>
        new Release(stack, "web", { name: "web", namespace: project.namespace, chart: join(project.folder, "chart") }),
    );
    await create("shop", "v1beta1", { timeout: "5s", retries: { attempts: 3 } });
    await create("cart", "v1alpha3", { match: [{ uri: { prefix: "/cart" } }] });
    const [before, { uid }] = [await objects(), (await crd()).metadata];

    for (const version of ["1.22.0", "1.27.0"]) {
      ship(version);
      await project.deploy(crdAware(project));
      expect([await objects(), (await crd()).metadata.uid]).toEqual([before, uid]);
      expect((await crd()).spec.versions.map((one: any) => one.name)).toContain("v1");
    }
    await create("new", "v1", { retries: { attempts: 1, backoff: "1s" } });
    const withNewer = await objects();
    ship("1.22.0");
    expect(await project.failToDeploy(crdAware(project))).toContain(
      '"virtualservices.networking.istio.io:spec.http[].retries.backoff"',
    );
    expect(await objects()).toEqual(withNewer);

    ship("1.27.0");
    await project.deploy(crdAware(project));
    await project.expectEmptyPlan();
  });

  test.each([
    ["prometheus-operator", /^crd-/, "monitoring.coreos.com"],
    ["argo-cd", /^applicationset-crd/, "argoproj.io"],
  ])("the CRDs of %s install, and leave under 64 KB of state", async (folder, pattern, group) => {
    const files = readdirSync(join(DATA!, folder)).filter((file) => pattern.test(file));
    const chart = operatorChart(Object.fromEntries(files.map((file) => [`crds/${file}`, readData(folder, file)])));
    const project = await Project.create(chart, { cluster: plane.cluster });
    await project.deploy(crdAware(project));
    expect(
      (await project.kubectl("api-resources", `--api-group=${group}`, "--output=name")).trim().split("\n"),
    ).toHaveLength(files.length);
    expect(statSync(join(project.folder, "terraform.prod.tfstate")).size).toBeLessThan(64_000);
    await project.expectEmptyPlan();
  });
});
