import { join } from "node:path";
import fc from "fast-check";
import { deployment, documents, pathWith } from "./support";
import { PostRenderer } from "../../../src";
import { normalize } from "../../../src/core/normalize";
import { formatYaml } from "../../../src/core/serialize";
import { parseYaml } from "../../../src/core/yaml";
import { ManifestPatch, PatchOptions } from "../../../src/helm/post-render/patch";
import { pinnedTools } from "../../../testbed/tools";
import { helmEvaluates, printing } from "../../support/helm";
import { runChain } from "../../support/run-chain";
import { anyTree } from "../../unit/core/arbitraries";

const MANIFESTS = documents(
  { apiVersion: "v1", kind: "Secret", metadata: { name: "z", namespace: "default" }, stringData: { p: "hunter2" } },
  deployment("web.a", { tier: "front" }),
  deployment("web-a"),
  { apiVersion: "v1", kind: "Namespace", metadata: { name: "last" } },
);
const MARK = { metadata: { annotations: { marked: "yes" } } };

function run(patches: ManifestPatch[], options?: PatchOptions, programs = ["kustomize"]) {
  const PATH = pathWith(...programs.map((program) => join(pinnedTools().bin, program)));
  return runChain([PostRenderer.fromPatches(patches, options)], MANIFESTS, { env: { PATH } });
}

async function objects(...args: Parameters<typeof run>): Promise<any[]> {
  const { code, stdout, output } = await run(...args);
  if (code !== 0) throw new Error(output);
  return parseYaml(stdout, "output");
}

async function failure(...args: Parameters<typeof run>): Promise<string> {
  const { code, stdout, output } = await run(...args);
  expect([code, stdout]).toEqual([1, ""]);
  return output;
}

test.each([
  [{ name: "web.a" }, ["web.a"]],
  [{ kind: "Deployment", group: "apps" }, ["web.a", "web-a"]],
  [{ kind: "Deployment", labelSelector: "tier notin (front)" }, ["web-a"]],
  [{ namespace: "apps" }, ["web.a", "web-a"]],
  [{ namespace: "default" }, ["z"]],
  [{}, ["z", "web.a", "web-a", "last"]],
])("the target %j selects %j", async (target, names) => {
  const patched = await objects([{ target, patch: MARK }]);
  expect(patched.filter((one) => one.metadata.annotations?.marked).map((one) => one.metadata.name)).toEqual(names);
});

test("kubectl stands in for kustomize, and both keep Helm's order", async () => {
  const args: [ManifestPatch[], PatchOptions] = [
    [{ target: { kind: "Secret" }, patch: MARK }],
    { commonLabels: { a: "b" } },
  ];
  const patched = await objects(...args, ["kubectl"]);
  expect(patched.map((one) => one.metadata.name)).toEqual(["z", "web.a", "web-a", "last"]);
  expect(patched[0].metadata).toMatchObject({ ...MARK.metadata, labels: { a: "b" } });
  expect(patched).toEqual(await objects(...args));
});

test("with neither on PATH, the error says what to install", async () => {
  expect(await failure([], {}, [])).toContain("patches need kustomize or kubectl, and neither is on PATH");
});

test("a target is matched against what the earlier patches made", async () => {
  const relabel = { target: { name: "web-a" }, patch: { metadata: { labels: { tier: "back" } } } };
  const byLabel = { target: { labelSelector: "tier=back" }, patch: MARK };
  const remove = { target: { name: "web-a" }, patch: { $patch: "delete" } };

  expect((await objects([relabel, byLabel, remove])).map((one) => one.metadata.name)).toEqual(["z", "web.a", "last"]);
  expect(await failure([byLabel, relabel])).toContain("patches[0] matches no object");
  expect(await failure([remove, relabel])).toMatch(/failed: patches\[1\] matches no object/);
});

test("a patch that matches but changes nothing is no fault", async () => {
  const patched = await objects([{ target: { name: "z" }, patch: { stringData: { p: "hunter2" } } }]);
  expect(patched).toEqual(parseYaml(MANIFESTS, "input"));
});

test("every patch and image that matches nothing is listed", async () => {
  const output = await failure(
    [
      { target: { kind: "Deployment", name: "web" }, patch: MARK },
      { target: { kind: "Job" }, patch: MARK, optional: true },
      { target: { annotationSelector: "a=b" }, patch: MARK },
    ],
    {
      images: [
        { name: "example.com/web", newTag: "2" },
        { name: "example.com/w.b", newTag: "2" },
        { name: "absent", newTag: "2", optional: true },
      ],
    },
  );
  expect(output.match(/\w+\[\d\] matches no \w+/g)).toEqual([
    "patches[0] matches no object",
    "patches[2] matches no object",
    "images[1] matches no image",
  ]);
  expect(output).toContain("the chart rendered Deployment/web.a, Deployment/web-a\n");
});

test("a digest replaces an image's tag", async () => {
  const digest = `sha256:${"a".repeat(64)}`;
  const [, web] = await objects([], { images: [{ name: "example.com/sidecar", digest }] });
  expect(web.spec.template.spec.containers.map((one: any) => one.image)).toEqual([
    "example.com/web:1.0",
    `example.com/sidecar@${digest}`,
  ]);
});

test.each([
  [[{ op: "replace", path: "/a/b", value: "hunter2" }], "doc is missing path: /a/b"],
  [{ stringData: ["hunter2"] }, "expected MappingNode but got SequenceNode"],
  [{ stringData: { p: { nested: "hunter2" } } }, "expected ScalarNode but got MappingNode"],
])("the patch %j is named with Kustomize's reason, and no content is shown", async (patch, reason) => {
  const output = await failure([
    { target: {}, patch: MARK },
    { target: { kind: "Secret" }, patch },
  ]);
  expect(output).toContain("patches[1] could not be applied: kustomize build ended with exit code 1");
  expect(output).toContain(reason);
  expect(output).not.toContain("hunter2");
});

test.each([
  ['stringData: {p: hunter2, q: "\\x85"}', "holds a control character that Kustomize cannot keep"],
  ['stringData: {p: hunter2, q: !custom "\\x7f"}', "holds a control character that Kustomize cannot keep"],
  // Too deep for the library's reader, so it reaches Kustomize as it is.
  [
    `stringData: {p: hunter2, q: "\\x7f"}\ndeep: ${"[".repeat(101)}${"]".repeat(101)}`,
    "yaml: control characters are not allowed",
  ],
  ["stringData: {p: hunter2", "the manifests could not be read"],
])("a manifest with %j fails, and its content is not shown", async (line, reason) => {
  const manifest = `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n${line}\n`;
  const { code, output } = await runChain([PostRenderer.fromPatches([])], manifest, {
    env: { PATH: pinnedTools().bin },
  });
  expect([code, output]).toEqual([1, expect.stringContaining(reason)]);
  expect(output).not.toContain("hunter2");
});

test("a list's items keep their place, and an object that Kustomize would drop fails the apply", async () => {
  const map = (name: string, annotations?: object) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name, annotations },
  });
  const render = (...given: object[]) =>
    runChain([PostRenderer.fromPatches([])], documents(...given), { env: { PATH: pinnedTools().bin } });

  const { stdout } = await render(
    { kind: "List", items: [map("b"), map("c")] },
    { kind: "List", items: null },
    map("a"),
  );
  expect(parseYaml(stdout, "output")).toEqual([map("b"), map("c"), map("a")]);
  const { output } = await render(map("a"), map("b", { "config.kubernetes.io/local-config": "true" }));
  expect(output).toContain("failed: Kustomize would drop b, which has the annotation");
});

test("common labels reach a CronJob's pods, and not the template of a Job, which cannot change", async () => {
  const spec = { template: { spec: { containers: [] } } };
  const job = { apiVersion: "batch/v1", kind: "Job", metadata: { name: "once" }, spec };
  const input = documents(job, { ...job, kind: "CronJob", spec: { jobTemplate: { spec } } });
  const labels = { team: "shop" };
  const renderer = PostRenderer.fromPatches([], { commonLabels: labels });
  const { stdout } = await runChain([renderer], input, { env: { PATH: pinnedTools().bin } });

  const [once, cron] = parseYaml(stdout, "output") as any[];
  expect(once).toEqual({ ...job, metadata: { name: "once", labels } });
  expect(cron.spec.jobTemplate).toMatchObject({ metadata: { labels }, spec: { template: { metadata: { labels } } } });
});

test("an empty list of patches leaves the data as Helm reads it: merge keys, tags, keys and seeded random trees", async () => {
  const specs = [
    "base: &base {a: 1, b: 2}\nafter: {a: 3, <<: *base}\nbefore: {<<: *base, a: 3}\nlist: {<<: [{a: 4}, *base]}",
    "a: &a {x: 1}\nb: &b {x: 2, <<: *a}\nc: {<<: *a, <<: {x: 3}}\nd: {<<: *b, y: !!binary aGk=, z: !custom on}",
    "keys: {0x10: a, 010: b, 1.50: c, 1_0: d, yes: e}\nnumbers: [0644, 0o17, 0b11, 1_000, 1.10, 1e3, +7, 089, !!str 1, 12e4567]",
    "text: <<\nquoted: {'<<': {a: 1}}",
    ...fc.sample(anyTree, { seed: 13, numRuns: 200 }).map((tree) => formatYaml(normalize({ tree }, "tree"))),
  ];
  const texts = specs.map((spec, index) => `apiVersion: a.io/v1\nkind: A\nmetadata: {name: a${index}}\n${spec}\n`);
  const env = { PATH: pinnedTools().bin };
  const { stdout, output, code } = await runChain([PostRenderer.fromPatches([])], texts.join("---\n"), { env });
  expect([code, code && output]).toEqual([0, 0]);

  const template = `{{ $all := list }}{{ range .Files.Get "texts.json" | fromJsonArray }}{{ $all = append $all (fromYaml .) }}{{ end }}${printing("$all")}`;
  const both = JSON.stringify([...texts, ...stdout.split(/(?<=\n)---\n/)]);
  const read = await helmEvaluates("", { "texts.json": both, "templates/print.yaml": template });
  expect(read[0].after).toEqual({ a: 1, b: 2 });
  expect(read.slice(texts.length)).toEqual(read.slice(0, texts.length));
});
