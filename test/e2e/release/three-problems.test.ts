import { chmodSync } from "node:fs";
import { join } from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformStack } from "cdktf";
import { ChartSource, PostRenderer, SafeHelmRelease } from "../../../src";
import { installTools } from "../../../testbed/tools";
import { chartYaml, configMap, echoChart, echoed } from "../../support/charts";
import { under } from "../../support/files";
import { Project } from "../../support/project";

test("a chart edit is lost by the plain resource, and applied by the construct", async () => {
  const chart = (greeting: string) =>
    under("chart", { "Chart.yaml": chartYaml(), "templates/config.yaml": configMap({ greeting }) });
  const project = await Project.create(chart("old"));
  const { namespace } = project;
  const build = (stack: TerraformStack) => {
    new Release(stack, "plain", { name: "plain", namespace, chart: join(project.folder, "chart") });
    new SafeHelmRelease(stack, "safe", { name: "safe", namespace, chart: ChartSource.fromDirectory("chart") });
  };
  await project.deploy(build);
  const before = await project.get("configmap", "safe");

  project.write(chart("new"));
  const output = await project.deploy(build);

  expect((await project.get("configmap", "plain")).data.greeting).toBe("old");
  expect(await project.get("configmap", "safe")).toMatchObject({
    data: { greeting: "new" },
    metadata: { uid: before.metadata.uid },
  });
  expect(output).toContain("0 to add, 1 to change, 0 to destroy");
  expect(output).toMatch(/\+ # templates\/config\.yaml \w+/);
  expect(output).not.toMatch(/[-+] # Chart\.yaml/);
  await project.expectEmptyPlan();
});

test("plain set corrupts types and text, and the construct's set does not", async () => {
  const project = await Project.create(under("chart", echoChart()));
  const { namespace } = project;
  const set = {
    "metrics.enabled": true,
    "podAnnotations.prometheus\\.io/scrape": "true",
    ratio: 1.5,
    braces: "{a}",
    path: "a\\b",
    hosts: "a,b=c",
  };
  const plain = (stack: TerraformStack, type: string) =>
    new Release(stack, type, {
      name: type,
      namespace,
      chart: join(project.folder, "chart"),
      set: Object.entries(set).map(([name, value]) => ({ name, value: String(value), type })),
    });
  await project.deploy((stack) => {
    plain(stack, "auto");
    plain(stack, "string");
    new SafeHelmRelease(stack, "safe", { name: "safe", namespace, chart: ChartSource.fromDirectory("chart"), set });
  });

  const corrupted = { ratio: "1.5", braces: ["a"], path: "ab", hosts: "a", b: "c" };
  expect(echoed(await project.get("configmap", "auto"))).toEqual({
    ...corrupted,
    metrics: { enabled: true },
    podAnnotations: { "prometheus.io/scrape": true },
  });
  expect(echoed(await project.get("configmap", "string"))).toEqual({
    ...corrupted,
    metrics: { enabled: "true" },
    podAnnotations: { "prometheus.io/scrape": "true" },
  });
  expect(echoed(await project.get("configmap", "safe"))).toEqual({
    metrics: { enabled: true },
    podAnnotations: { "prometheus.io/scrape": "true" },
    ratio: 1.5,
    braces: "{a}",
    path: "a\\b",
    hosts: "a,b=c",
  });
  await project.expectEmptyPlan();
});

describe("post-render scripts", () => {
  const script = (version: string) => ({ "tag.sh": `#!/bin/sh\nsed "s/TAG/${version}-\${1:-none}/"\n` });
  const files = {
    ...under("chart", { "Chart.yaml": chartYaml(), "templates/config.yaml": configMap({ tag: "TAG" }) }),
    ...script("v1"),
  };

  test("the plain resource of provider 2.15 drops the arguments on install, and ignores an edit", async () => {
    const project = await Project.create(files, { tools: [installTools("terraform-provider-helm=2.15.0")] });
    chmodSync(join(project.folder, "tag.sh"), 0o755);
    const build = (stack: TerraformStack) => {
      stack.addOverride("terraform.required_providers.helm.version", "2.15.0");
      new Release(stack, "web", {
        name: "web",
        namespace: project.namespace,
        chart: join(project.folder, "chart"),
        postrender: { binaryPath: join(project.folder, "tag.sh"), args: ["blue"] },
      });
    };
    await project.deploy(build);
    expect((await project.get("configmap", "web")).data.tag).toBe("v1-none");

    project.write(script("v2"));
    await project.expectEmptyPlan();
  });

  test("the construct passes them on install and on upgrade, and applies an edit", async () => {
    const project = await Project.create(files);
    const build = (stack: TerraformStack) =>
      new SafeHelmRelease(stack, "web", {
        name: "web",
        namespace: project.namespace,
        chart: ChartSource.fromDirectory("chart"),
        postRenderers: [PostRenderer.fromExecutable("tag.sh", { args: ["blue"] })],
      });
    await project.deploy(build);
    expect((await project.get("configmap", "web")).data.tag).toBe("v1-blue");

    project.write(script("v2"));
    expect(await project.deploy(build)).toMatch(/\+ # tag\.sh \w+/);
    expect((await project.get("configmap", "web")).data.tag).toBe("v2-blue");
    await project.expectEmptyPlan();
  });
});
