import { Fn, TerraformStack, TerraformVariable, Token } from "cdktf";
import { deployment, documents, release, watchScratch } from "./support";
import { HelmValue, PostRenderer } from "../../../src";
import { chartYaml, configMap } from "../../support/charts";
import { under } from "../../support/files";
import { Project } from "../../support/project";

const chart = (templates: Record<string, string>) =>
  under("chart", { "Chart.yaml": chartYaml(), ...under("templates", templates) });

test("patches, labels, annotations and images reach the cluster, and removing them restores the chart's", async () => {
  const statefulSet: any = { ...deployment("db", {}, "example.com/db:1"), kind: "StatefulSet" };
  statefulSet.spec.volumeClaimTemplates = [
    { metadata: { name: "data" }, spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1" } } } },
  ];
  const project = await Project.create(
    chart({
      "workloads.yaml": documents(deployment("web", { tier: "front" }), deployment("worker"), statefulSet),
      "kept.yaml": configMap({ a: "x", b: "x" }, "kept"),
      "dropped.yaml": configMap({ a: "x" }, "dropped"),
      "role.yaml":
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: {{ .Release.Namespace }}",
    }),
  );
  const leftovers = watchScratch(project);
  await project.deploy((stack) => release(project, stack, []));

  await project.deploy((stack) => {
    const replicas = new TerraformVariable(stack, "replicas", { type: "number", default: 3 });
    const tag = new TerraformVariable(stack, "tag", { default: "1.10" });
    const team = new TerraformVariable(stack, "team", { default: { team: "007" } });
    const env = [{ name: "ADDED", value: `v${tag.stringValue} \${HOME} {{ x }} e\u0301 (token 0)` }];
    const patches = [
      {
        target: { kind: "Deployment", name: "web" },
        patch: {
          spec: { replicas: replicas.numberValue, template: { spec: { containers: [{ name: "main", env }] } } },
        },
      },
      {
        target: { labelSelector: "tier=front" },
        patch: [{ op: "add", path: "/spec/revisionHistoryLimit", value: 10_000_000 }],
      },
      { target: { kind: "ConfigMap", namespace: project.namespace }, patch: { data: { b: HelmValue.UNSET } } },
      { patch: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: dropped\n$patch: delete\n" },
      { target: { kind: "Ingress" }, patch: { spec: {} }, optional: true },
    ];
    release(project, stack, [
      PostRenderer.fromPatches(patches, {
        commonLabels: Token.asStringMap(team.value),
        commonAnnotations: { "example.com/replicas": Token.asString(replicas.value), on: "true" },
        images: [{ name: "example.com/web", newName: "mirror.example.com/web", newTag: tag.stringValue }],
      }),
    ]);
  });

  const web = await project.get("deployment", "web");
  const common = { labels: { team: "007" }, annotations: { "example.com/replicas": "3", on: "true" } };
  expect(web).toMatchObject({ metadata: common, spec: { replicas: 3, revisionHistoryLimit: 10_000_000 } });
  expect(web.spec.selector).toEqual({ matchLabels: { app: "web" } });
  expect(web.spec.template.metadata).toMatchObject(common);
  expect(web.spec.template.spec.containers).toMatchObject([
    {
      image: "mirror.example.com/web:1.10",
      env: [
        { name: "ADDED", value: "v1.10 ${HOME} {{ x }} e\u0301 (token 0)" },
        { name: "KEPT", value: "yes" },
      ],
    },
    { image: "example.com/sidecar:1.0" },
  ]);
  const worker = await project.get("deployment", "worker");
  expect([worker.spec.replicas, worker.spec.revisionHistoryLimit]).toEqual([1, 10]);
  expect((await project.get("statefulset", "db")).spec.template.metadata).toMatchObject(common);
  expect((await project.get("clusterrole", project.namespace)).metadata).toMatchObject(common);
  expect((await project.get("configmap", "kept")).data).toEqual({ a: "x" });
  expect(await project.get("configmap", "dropped")).toBeUndefined();
  expect(leftovers()).toEqual([]);
  await project.expectEmptyPlan();

  await project.deploy((stack) => release(project, stack, []));
  const restored = await project.get("deployment", "web");
  expect(restored.spec.template.spec.containers[0].image).toBe("example.com/web:1.0");
  expect(restored.metadata.labels.team).toBeUndefined();
  expect((await project.get("configmap", "dropped")).data).toEqual({ a: "x" });
  await project.expectEmptyPlan();
});

test("a patch that matches nothing fails the apply and changes nothing; steps run in order", async () => {
  const project = await Project.create({
    ...chart({ "config.yaml": configMap({ trail: "chart" }) }),
    "append.sh": '#!/bin/sh\nsed "s/\\(trail: .*\\)/\\1-$1/"\n',
  });
  const leftovers = watchScratch(project);
  const build = (name: string) => (stack: TerraformStack) =>
    release(project, stack, [
      PostRenderer.fromExecutable("append.sh", { args: ["first"] }),
      PostRenderer.fromPatches([
        { target: { name }, patch: [{ op: "copy", from: "/data/trail", path: "/data/seen" }] },
      ]),
      PostRenderer.fromExecutable("append.sh", { args: ["last"] }),
    ]);

  expect(await project.failToDeploy(build("wbe"))).toContain(
    'postRenderers[1] (patches), step 2 of 3, failed: patches[0] matches no object: its target is {"name":"wbe"}, and the chart rendered ConfigMap/web',
  );
  expect(await project.get("configmap", "web")).toBeUndefined();
  expect(leftovers()).toEqual([]);

  await project.deploy(build("web"));
  expect((await project.get("configmap", "web")).data).toEqual({ trail: "chart-first-last", seen: "chart-first" });
  await project.expectEmptyPlan();
});

test("a sensitive token reaches the cluster and no output, while the plan shows the rest of its patch", async () => {
  const [first, second] = ['hunter2 "quoted" \\ $x', "second-secret"];
  const project = await Project.create(
    chart({ "secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: web\nstringData:\n  own: chart-secret" }),
  );
  const build = (patch: (secret: string) => unknown) => (stack: TerraformStack) => {
    const secret = new TerraformVariable(stack, "secret", { type: "string", sensitive: true }).stringValue;
    release(project, stack, [PostRenderer.fromPatches([{ target: { kind: "Secret" }, patch: patch(secret) }])]);
  };
  const good = build((secret) => ({
    stringData: { url: `db://${secret}@host` },
    data: { raw: Fn.base64encode(secret) },
  }));
  const live = async (key: string) => atob((await project.get("secret", "web")).data[key]);

  project.env.TF_VAR_secret = first;
  const outputs = [await project.deploy(good)];
  expect([await live("url"), await live("raw")]).toEqual([`db://${first}@host`, first]);
  expect(outputs[0]).toContain("db://(token 1)@host");

  project.env.TF_VAR_secret = second;
  outputs.push(await project.failToDeploy(build((secret) => [{ op: "remove", path: `/stringData/${secret}` }])));
  expect(outputs[1]).toMatch(/patches\[0\] could not be applied: kustomize build ended with exit code 1.*\(token\)/);
  outputs.push(await project.deploy(good));
  expect(await live("raw")).toBe(second);
  await project.expectEmptyPlan();
  outputs.push(await project.terraform.destroy());

  for (const secret of ["hunter2", second, btoa(first), btoa(second), "chart-secret"]) {
    expect(outputs.join("\n")).not.toContain(secret);
  }
});

test("patches past the size of one argument work, and editing one upgrades", async () => {
  const project = await Project.create(chart({ "config.yaml": configMap({ a: "x" }) }));
  const build = (letter: string) => (stack: TerraformStack) => {
    const large = new TerraformVariable(stack, "large", { default: "t".repeat(100_000) }).stringValue;
    const data = { literal: letter.repeat(300_000), one: large, two: large };
    release(project, stack, [PostRenderer.fromPatches([{ target: { name: "web" }, patch: { data } }])]);
  };
  await project.deploy(build("a"));
  await project.deploy(build("b"));

  const { body } = await project.cluster.request("GET", `/api/v1/namespaces/${project.namespace}/configmaps/web`);
  expect(body.data).toEqual({
    a: "x",
    literal: "b".repeat(300_000),
    one: "t".repeat(100_000),
    two: "t".repeat(100_000),
  });
  await project.expectEmptyPlan();
});

test("an object that no patch touches reaches the cluster as it does without patches", async () => {
  const template = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: &labels
    twice: first
    twice: second
  annotations:
    <<: *labels
    empty:
immutable: yes
data:
  date: 2024-01-31
  stamp: 2024-01-31 10:00:00
  clock: 12:30
  version: 1.2.3
  quoted: "on"
  y: key
  8080: port
  escaped: "a\\tb \\u2028 c\\ufeff\\0\\U0001F600"
  text: |
    first
    ---
      second
---
# nothing here
`;
  const project = await Project.create(chart({ "config.yaml": template }));
  await project.deploy((stack) => {
    release(project, stack, [], "plain");
    release(project, stack, [PostRenderer.fromPatches([])], "patched");
  });

  const [plain, patched] = await Promise.all(["plain", "patched"].map((name) => project.get("configmap", name)));
  expect(patched.data).toEqual(plain.data);
  expect(patched).toMatchObject({ immutable: true, data: { date: "2024-01-31" } });
  expect(patched.metadata.labels).toEqual(plain.metadata.labels);
  expect(patched.metadata.annotations).toEqual({
    ...plain.metadata.annotations,
    "meta.helm.sh/release-name": "patched",
  });
  await project.expectEmptyPlan();
});
