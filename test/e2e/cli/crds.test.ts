import { TerraformStack } from "cdktf";
import { ChartSource, CrdAwareRelease, KubernetesObjects, SafeHelmRelease, TemplatedCrds } from "../../../src";
import { configMap } from "../../support/charts";
import { changesIn, cli, diffOf, driftIn, editsIn, expectClean } from "../../support/cli";
import { chartOf, widget } from "../../support/cli-charts";
import { INTEGER, STRING, widgetCrd } from "../../support/crds";
import { Project } from "../../support/project";

test("a CRD is summarized with the guard's verdict, and its objects are shown before their kind exists", async () => {
  const project = await Project.create();
  const namespace = `${project.namespace}-new`;
  const group = `${project.namespace}.example.com`;
  const crd = `widgets.${group}`;
  const write = (properties: object) =>
    project.write({
      ...chartOf("operator", {
        config: configMap({ served: `{{ .Capabilities.APIVersions.Has "${group}/v1/Widget" | quote }}` }),
      }),
      "operator/crds/widgets.json": JSON.stringify(widgetCrd(group, properties)),
    });
  const build = (spec: object, redeployKey?: string) => (stack: TerraformStack) => {
    const chart = ChartSource.fromDirectory("operator");
    const operator = new CrdAwareRelease(stack, "operator", {
      name: "operator",
      namespace,
      createNamespace: true,
      chart,
      redeployKey,
    });
    new KubernetesObjects(stack, "set", {
      name: "set",
      namespace,
      objects: [widget(group, "one", spec)],
      dependsOn: [operator],
      redeployKey,
    });
  };
  write({ size: INTEGER, mode: { ...STRING, enum: ["a", "b"] } });
  project.synth(build({ size: 1 }));
  const install = await diffOf(project);
  expect(changesIn(install)).toEqual([
    "add ConfigMap obj-set",
    "add ConfigMap operator",
    `add CustomResourceDefinition ${crd}`,
    "add Widget one",
  ]);
  expect(install.resources.flatMap(({ notes, errors }) => [...notes, ...errors])).toEqual([]);
  expect(JSON.stringify(install)).toContain('served: \\"true\\"');
  await project.terraform.apply();

  write({ mode: { ...STRING, enum: ["a"] }, colour: STRING });
  project.synth(build({ colour: "red" }));
  const refused = await cli(project, "diff");
  expect(refused.code).toBe(1);
  expect(refused.stdout).toContain(
    [
      `  ~ change CustomResourceDefinition ${crd}`,
      '    enum narrowed (breaking): v1 spec.mode, without ["b"]',
      "    field removed (breaking): v1 spec.size",
      "    field added: v1 spec.colour",
      "    data-loss guard: refused",
      `  Error: data-loss guard: the CRD ${crd} was not changed, because`,
    ].join("\n"),
  );
  expect(await project.failToDeploy(build({ colour: "red" }))).toContain("data-loss guard:");

  write({ size: INTEGER, mode: { ...STRING, enum: ["a", "b"] }, colour: STRING });
  const grown = { size: 1, colour: "red" };
  project.synth(build(grown));
  const changes = (await diffOf(project)).resources.flatMap((one) => one.changes);
  expect(changes.find(({ name }) => name === crd)).toMatchObject({
    guard: "passed",
    crd: [{ change: "field added", path: "spec.colour" }],
  });
  expect(editsIn(changes.find(({ name }) => name === "one")?.diff)).toEqual(["+colour: red"]);
  await project.terraform.apply();

  const addField = [
    { op: "add", path: "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/extra", value: STRING },
  ];
  await project.kubectl("patch", "crd", crd, "--type=json", "--patch", JSON.stringify(addField));
  const edited = await diffOf(project);
  expect(edited.resources.flatMap(({ drift }) => drift)).toMatchObject([
    {
      type: "edited",
      objects: [{ crd: [{ change: "field added", path: "spec.extra" }] }],
      fix: [{ text: expect.stringContaining("redeployKey") }],
    },
  ]);
  await project.deploy(build(grown, "1"));
  expect(JSON.stringify((await project.get("crd", crd)).spec)).not.toContain("extra");

  await project.kubectl("delete", "crd", crd);
  const deleted = await diffOf(project);
  expect(driftIn(deleted)).toEqual(["deleted one", `deleted ${crd}`]);
  await project.deploy(build(grown, "2"));
  expect((await project.cluster.get(crd, "one", namespace)).spec).toEqual(grown);
  await expectClean(project);
});

test("the guard inside a release gives its verdict too, and a crds folder is part of an install", async () => {
  const project = await Project.create();
  const { namespace } = project;
  const [inside, folder] = ["inside", "folder"].map((name) => `${name}.${namespace}.example.com`);
  const write = (properties: object) =>
    project.write(chartOf("inside", { crd: JSON.stringify(widgetCrd(inside, properties)) }));
  project.write({
    ...chartOf("folder", { widget: JSON.stringify(widget(folder, "own", { size: 1 })) }),
    "folder/crds/widgets.json": JSON.stringify(widgetCrd(folder, { size: INTEGER })),
  });
  const build = (stack: TerraformStack) => {
    new CrdAwareRelease(stack, "inside", {
      name: "inside",
      namespace,
      chart: ChartSource.fromDirectory("inside"),
      templatedCrds: TemplatedCrds.IN_RELEASE,
    });
    new SafeHelmRelease(stack, "folder", { name: "folder", namespace, chart: ChartSource.fromDirectory("folder") });
  };
  write({ size: INTEGER });
  project.synth(build);
  expect(changesIn(await diffOf(project))).toEqual([
    `add CustomResourceDefinition widgets.${folder}`,
    `add CustomResourceDefinition widgets.${inside}`,
    "add Widget own",
  ]);
  await project.terraform.apply();
  await project.cluster.apply(widget(inside, "one", { size: 1 }), "--namespace", namespace);

  write({ size: STRING });
  project.synth(build);
  expect((await diffOf(project)).resources).toMatchObject([
    {
      changes: [{ guard: "refused", crd: [{ change: "type changed", breaking: true, detail: "integer -> string" }] }],
      errors: [expect.stringMatching(/^data-loss guard: /)],
    },
  ]);
});

test("a CRD that moves to a release of its own is kept, not removed", async () => {
  const project = await Project.create();
  const { namespace } = project;
  const group = `${namespace}.example.com`;
  project.write(
    chartOf("chart", { crd: JSON.stringify(widgetCrd(group, { size: INTEGER })), config: configMap({ a: "b" }) }),
  );
  const build = (templatedCrds: TemplatedCrds) => (stack: TerraformStack) =>
    new CrdAwareRelease(stack, "app", {
      name: "app",
      namespace,
      chart: ChartSource.fromDirectory("chart"),
      templatedCrds,
    });
  await project.deploy(build(TemplatedCrds.IN_RELEASE));

  project.synth(build(TemplatedCrds.SEPARATE));
  const report = await diffOf(project);
  expect(report.summary.errors).toBe(0);
  expect(changesIn(report)).toEqual(
    ["change", "keep"].map((action) => `${action} CustomResourceDefinition widgets.${group}`),
  );
  await project.terraform.apply();
  expect(await project.get("crd", `widgets.${group}`)).toBeDefined();
  await expectClean(project);
});
