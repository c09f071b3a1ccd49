import { createHash } from "node:crypto";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { RemovalPolicy } from "../../../src";
import { ControlPlane, startControlPlane } from "../../../testbed/control-plane";
import { operatorChart, STRING, widgetCrd, widgetProject } from "../../support/crds";
import { Project } from "../../support/project";
import { DATA, describeWithData, readData } from "../../support/real-data";
import { crdAware } from "../../support/release";

test("CRDs that together would overflow one release install", async () => {
  const { project, widgets } = await widgetProject();
  const plurals = ["ones", "twos", "threes", "fours"];
  const noise = (seed: string) => createHash("shake256", { outputLength: 200_000 }).update(seed).digest("base64");
  const crd = (plural: string) =>
    widgetCrd(widgets.group, { a: { ...STRING, description: noise(plural) } }, {}, plural);
  project.write(
    operatorChart(Object.fromEntries(plurals.map((one) => [`crds/${one}.json`, JSON.stringify(crd(one))]))),
  );
  await project.deploy(crdAware(project, { crdRemovalPolicy: RemovalPolicy.DESTROY }));
  expect((await project.cluster.get("crd", `fours.${widgets.group}`)).spec.versions).toEqual(
    crd("fours").spec.versions,
  );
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
