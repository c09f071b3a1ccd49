import { rmSync } from "node:fs";
import { join } from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformStack } from "cdktf";
import { CrdAwareReleaseProps, TemplatedCrds } from "../../../src";
import { chartYaml, configMap } from "../../support/charts";
import { INTEGER, operatorChart, STRING, widgetCrd, widgetProject, yaml } from "../../support/crds";
import { under } from "../../support/files";
import { Project } from "../../support/project";
import { crdAware, variable } from "../../support/release";

const IN_RELEASE = { templatedCrds: TemplatedCrds.IN_RELEASE };
const plain = (project: Project) => (stack: TerraformStack) =>
  new Release(stack, "web", { name: "web", namespace: project.namespace, chart: join(project.folder, "chart") });

/** A plain release that holds a templated CRD, with one object of it. */
async function plainRelease() {
  const { project, widgets } = await widgetProject();
  widgets.ship("templates", { size: INTEGER });
  await project.deploy(plain(project));
  return { project, widgets, widget: await widgets.create("a", { size: 1 }) };
}

test("uninstalling a plain release deletes its templated CRD", async () => {
  const { project, widgets } = await plainRelease();
  await project.terraform.destroy();
  expect(await widgets.live()).toBeUndefined();
});

test("CRDs leave the release however the chart prints them, and tokens and fail elsewhere do not matter", async () => {
  const { project, widgets } = await widgetProject();
  const crd = (plural: string) => widgetCrd(widgets.group, { FIELD: STRING }, {}, plural);
  const text = (plural: string) => yaml(crd(plural)).replace("FIELD", "{{ .Values.field }}");
  const hook = {
    ...crd("hooks"),
    metadata: { name: `hooks.${widgets.group}`, annotations: { "helm.sh/hook": "pre-install" } },
  };
  project.write(
    operatorChart({
      "Chart.yaml": chartYaml("web", {
        kubeVersion: ">=1.33.0",
        dependencies: [{ name: "sub", version: "1.0.0", alias: "named" }],
      }),
      "values.schema.json": JSON.stringify({ properties: { tag: { enum: ["real"] } } }),
      "files/crd.yaml": yaml(crd("files")),
      "templates/zzz-defaults.yaml": '{{ $_ := set .Values "field" "mutated" }}',
      "templates/_crd.tpl": `{{ define "web.crd" }}\n${text("defines")}{{ end }}`,
      "templates/check.yaml":
        '{{ if ne .Values.tag "real" }}{{ fail "bad tag" }}{{ end }}{{ (fromJson .Values.secret).a.b }}',
      "templates/mixed.yaml": `{{ if ne .Values.tag "real" }}{{ fail "bad tag" }}{{ end }}\n${text("widgets")}---\n${configMap({ tag: '{{ required "tag" .Values.tag }}', random: "r{{ randAlpha 8 }}" }, "mixed")}`,
      "templates/indirect.yaml": '{{ include "web.crd" . }}\n---\n{{ .Files.Get "files/crd.yaml" }}',
      "templates/list.yaml": yaml({
        apiVersion: "v1",
        kind: "List",
        items: [crd("listeds"), { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "listed" } }],
      }),
      "templates/hook.yaml": yaml(hook),
      "templates/extra.yaml": "{{ range .Values.extraObjects }}\n---\n{{ toYaml . }}\n{{ end }}",
      "templates/off.yaml": `{{ if .Values.off }}\n${text("offs")}{{ end }}`,
      ...under("charts/sub", { "Chart.yaml": chartYaml("sub"), "templates/crd.yaml": text("subs") }),
    }),
  );
  await project.deploy(
    crdAware(project, (stack) => ({
      values: {
        tag: variable(stack, "tag", "real").stringValue,
        named: { field: "aliased" },
        extraObjects: [crd("extras")],
      },
      sensitiveValues: { secret: '{"a": {"b": ""}}' },
    })),
  );

  const releases = (await project.helm("list", "--short")).trim().split("\n");
  const plurals = ["defines", "extras", "files", "hooks", "listeds", "subs", "widgets"];
  expect(releases).toEqual([...plurals.map((plural) => `crd-${plural}.${widgets.group}`), "web"]);
  expect(await project.helm("get", "manifest", "web")).not.toContain("CustomResourceDefinition");
  expect(await widgets.fields()).toEqual(["mutated"]);
  expect(JSON.stringify((await project.cluster.get("crd", `subs.${widgets.group}`)).spec)).toContain('"aliased"');
  expect([(await project.get("configmap", "mixed")).data.tag, (await project.get("configmap", "listed")).kind]).toEqual(
    ["real", "ConfigMap"],
  );
  await project.expectEmptyPlan();
});

test.each<[string, string, (stack: TerraformStack) => Partial<CrdAwareReleaseProps>]>([
  [
    "the token at values.a.b",
    "{{ .Values.a.b }}",
    (stack) => ({ values: { x: variable(stack, "x", "x").value, a: { b: variable(stack, "b", "x").value } } }),
  ],
  [
    "the token at values.flag",
    "{{ if .Values.flag }}x{{ end }}",
    (stack) => ({ values: { flag: variable(stack, "b", true).booleanValue } }),
  ],
  ["the secret at sensitiveValues.key", "{{ .Values.key }}", () => ({ sensitiveValues: { key: "hush" } })],
  [
    "the namespace, which is a token",
    "{{ .Release.Namespace }}",
    (stack) => ({ namespace: variable(stack, "n", "x").stringValue }),
  ],
  ["random data or the time", "{{ randAlpha 20 }}", () => ({})],
  ["what is already in the cluster", '{{ if lookup "v1" "Secret" "a" "b" }}x{{ end }}', () => ({})],
  ["the cluster's version", "{{ .Capabilities.KubeVersion.Minor }}", () => ({})],
  ["the cluster's APIs", '{{ .Capabilities.APIVersions.Has "a.io/v1" }}', () => ({})],
])("a CRD that depends on %s is a synth error", async (cause, description, props) => {
  const { project, widgets } = await widgetProject();
  project.write(
    operatorChart({
      "templates/crd.yaml": yaml(widgets.crd({ a: { ...STRING, description: "TEXT" } })).replace(
        "TEXT",
        `d${description}`,
      ),
    }),
  );
  expect(() => project.synth(crdAware(project, props))).toThrow(
    new RegExp(`^\\[prod/web\\] the chart's templated CRDs depend on ${cause}, .*TemplatedCrds.IN_RELEASE$`),
  );
});

test("kubeVersion and apiVersions are used at synth, and the apply notices when they are wrong", async () => {
  const { project, widgets } = await widgetProject();
  const field = 'v{{ .Capabilities.KubeVersion.Minor }}{{ .Capabilities.APIVersions.Has "apps/v1/Deployment" }}';
  project.write(operatorChart({ "templates/crd.yaml": yaml(widgets.crd({ FIELD: STRING })).replace("FIELD", field) }));
  const build = (kubeVersion: string) => crdAware(project, { kubeVersion, apiVersions: ["apps/v1/Deployment"] });
  expect(await project.failToDeploy(build("1.31.0"))).toContain("differently here than it did at synth");
  await project.deploy(build("1.34.3"));
  expect(await widgets.fields()).toEqual(["v34true"]);
  await project.expectEmptyPlan();
});

test("templated CRDs need helm, unless they stay in the release, where they may depend on a token", async () => {
  const { project, widgets } = await widgetProject();
  project.write(
    operatorChart({
      "templates/crd.yaml": yaml(widgets.crd({ FIELD: STRING })).replace("FIELD", "{{ .Values.field }}"),
    }),
  );
  const build = (field: string, extra: object = IN_RELEASE) =>
    crdAware(project, (stack) => ({ values: { field: variable(stack, "field", field).stringValue }, ...extra }));
  const path = project.env.PATH;
  project.env.PATH = "/nowhere";
  expect(() => project.synth(build("one", {}))).toThrow(
    /helm is needed to render the chart's templated CRDs.*install helm/,
  );
  project.synth(build("one"));
  project.env.PATH = path;
  await project.terraform.apply();
  const widget = await widgets.create("a", { one: "x" });

  expect(await project.failToDeploy(build("two"))).toContain(`add "${widgets.name}:spec.one" to allowDataLoss`);
  await project.deploy(build("one"));
  await project.expectEmptyPlan();
  await project.terraform.destroy();
  expect(await widgets.get("a")).toEqual(widget);
});

test("a chart that moves its CRD from crds/ to templates/ upgrades with no manual step", async () => {
  const { project, widgets } = await widgetProject();
  widgets.ship("crds", { size: INTEGER });
  await project.deploy(crdAware(project));
  const widget = await widgets.create("a", { size: 1 });
  rmSync(join(project.folder, "chart/crds"), { recursive: true });
  widgets.ship("templates", { size: INTEGER, colour: STRING });
  expect(await project.deploy(crdAware(project))).toContain("0 to add, 2 to change, 0 to destroy");
  expect([await widgets.fields(), await widgets.get("a")]).toEqual([["colour", "size"], widget]);
  await project.expectEmptyPlan();
});

test("a CRD is not taken from a release that would delete it; after IN_RELEASE it survives a failed upgrade and a destroy", async () => {
  const { project, widgets, widget } = await plainRelease();
  const refusal = /which would still delete it; apply that release once .* TemplatedCrds.IN_RELEASE/;
  expect(await project.failToDeploy(crdAware(project))).toMatch(refusal);
  // Uninstall would not see this annotation.
  await project.kubectl("annotate", "crd", widgets.name, "helm.sh/resource-policy=keep");
  expect(await project.failToDeploy(crdAware(project))).toMatch(refusal);

  await project.deploy(crdAware(project, IN_RELEASE));
  await project.expectEmptyPlan();
  project.write({ "chart/templates/fail.yaml": '{{ fail "not today" }}' });
  expect(await project.failToDeploy(crdAware(project))).toContain("not today");
  await project.terraform.destroy();
  expect(await widgets.get("a")).toEqual(widget);
});

test("it survives a rename in the apply that takes it over, and can go back to IN_RELEASE and to a plain release", async () => {
  const { project, widgets, widget } = await plainRelease();
  await project.deploy(crdAware(project, { ...IN_RELEASE }));
  await project.deploy(crdAware(project, { name: "renamed" }));
  expect(await widgets.get("a")).toEqual(widget);
  await project.expectEmptyPlan();

  const handOver = async (name: string) => {
    await project.kubectl(
      "annotate",
      "crd",
      widgets.name,
      "--overwrite",
      `meta.helm.sh/release-name=${name}`,
      `meta.helm.sh/release-namespace=${project.namespace}`,
    );
  };
  const back = crdAware(project, { name: "renamed", ...IN_RELEASE });
  await project.deploy(back);
  expect(await project.helm("get", "manifest", "renamed")).toContain(widgets.name);

  await project.deploy(crdAware(project));
  await handOver("web");
  await project.deploy(plain(project));
  expect(await project.helm("get", "manifest", "web")).toContain(widgets.name);
  expect(await widgets.get("a")).toEqual(widget);
  await project.expectEmptyPlan();
  expect(await project.failToDeploy(crdAware(project))).toContain("which would still delete it");
});

test("a chart that stamps keep itself migrates in one apply", async () => {
  const { project, widgets } = await widgetProject();
  const crd = widgets.crd({ size: INTEGER });
  crd.metadata.annotations = { "helm.sh/resource-policy": "keep" };
  project.write(operatorChart({ "templates/crd.yaml": yaml(crd) }));
  await project.deploy(plain(project));
  const widget = await widgets.create("a", { size: 1 });
  await project.deploy(crdAware(project));
  expect(await widgets.get("a")).toEqual(widget);
  await project.expectEmptyPlan();
});

test("a CRD that the chart drops in the apply that migrates the release is not deleted", async () => {
  const { project, widgets, widget } = await plainRelease();
  rmSync(join(project.folder, "chart/templates/widgets.yaml"));
  expect(await project.failToDeploy(crdAware(project))).toContain(
    `kubectl annotate crd ${widgets.name} helm.sh/resource-policy=keep`,
  );
  await project.kubectl("annotate", "crd", widgets.name, "helm.sh/resource-policy=keep");
  await project.deploy(crdAware(project));
  expect(await widgets.get("a")).toEqual(widget);
  await project.expectEmptyPlan();
});

test("after a rollback to the plain release's revision, a new redeployKey protects the CRD again", async () => {
  const { project, widgets, widget } = await plainRelease();
  await project.deploy(crdAware(project, IN_RELEASE));
  await project.deploy(crdAware(project));
  await expect(project.helm("rollback", "web", "1")).rejects.toThrow("no CustomResourceDefinition with the name");
  expect(await project.helm("get", "manifest", "web")).toContain(widgets.name);

  await project.deploy(crdAware(project, { redeployKey: "after the rollback" }));
  await project.expectEmptyPlan();
  await project.terraform.destroy();
  expect(await widgets.get("a")).toEqual(widget);
});

test("the apply notices a CRD that a token's exact value turns off", async () => {
  const { project, widgets } = await widgetProject();
  project.write(
    operatorChart({ "templates/crd.yaml": `{{ if ne .Values.mode "external" }}\n${yaml(widgets.crd({}))}{{ end }}` }),
  );
  const build = (mode: string) =>
    crdAware(project, (stack) => ({ values: { mode: variable(stack, "mode", mode).stringValue } }));
  expect(await project.failToDeploy(build("external"))).toContain(`the CRD ${widgets.name} differently here`);
  await project.deploy(build("internal"));
  await project.expectEmptyPlan();
});
