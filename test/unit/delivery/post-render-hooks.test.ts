import * as current from "../../../src";
import { echoChart } from "../../support/charts";
import { FileTree, under } from "../../support/files";
import { released } from "../../support/released";
import { synth } from "../../support/synth";

const { ChartSource, PostRenderer } = current;
type PatchOptions = current.PatchOptions;

const hook = (kind: string, events = "pre-upgrade") =>
  `kind: ${kind}\nmetadata:\n  annotations:\n    "helm.sh/hook": ${events}\n`;
const JOB = { "templates/job.yaml": hook("Job") };
const IMAGES = { images: [{ name: "web", newTag: "2" }] };

function stackOf(files: FileTree, kinds: string[], options: PatchOptions, library = current) {
  const patches = kinds.map((kind) => ({ target: { kind }, patch: { a: 1 } }));
  const props = {
    name: "web",
    chart: library.ChartSource.fromDirectory("chart"),
    postRenderers: [library.PostRenderer.fromPatches(patches, options)],
  };
  return synth(under("chart", echoChart(files)), (stack) => new library.SafeHelmRelease(stack, "web", props));
}

test.each<[string, FileTree, string[], PatchOptions]>([
  ["an image", JOB, [], IMAGES],
  ["a patch for a hook's kind", JOB, ["Job"], {}],
  ["labels", { "templates/a.yaml": hook("Secret") }, [], { commonLabels: { a: "b" } }],
  [
    "a hook from a helper",
    { "templates/_a.tpl": `{{ define "a" }}${hook("Job")}{{ end }}`, "templates/a.yaml": '{{ include "a" . }}' },
    ["Job"],
    {},
  ],
  [
    "a hook from the values",
    { "values.yaml": "annotations: {helm.sh/hook: pre-install}", "templates/a.yaml": "kind: Job" },
    ["Job"],
    {},
  ],
])("%s gets a warning", (_, files, kinds, options) => {
  expect(stackOf(files, kinds, options).warnings).toEqual([
    "postRenderers[0] does not reach the chart's hooks, which it may be meant for; set includeHooks to true, or to false to leave them",
  ]);
});

test.each<[string, FileTree, string[], PatchOptions]>([
  ["a chart without hooks", {}, ["ConfigMap"], IMAGES],
  ["a test", { "templates/a.yaml": hook("Pod", "test") }, [], IMAGES],
  ["a patch for another kind", JOB, ["Deployment"], {}],
  ["an image where no hook has one", { "templates/a.yaml": hook("Secret") }, [], IMAGES],
  ["includeHooks: true", JOB, [], { ...IMAGES, includeHooks: true }],
  ["includeHooks: false", JOB, [], { ...IMAGES, includeHooks: false }],
])("%s gets none", (_, files, kinds, options) => expect(stackOf(files, kinds, options).warnings).toEqual([]));

test("unless hooks are included, the release is as the first version made it", () => {
  const inputs = (...args: Parameters<typeof stackOf>) => {
    const { chart, values, postrender } = stackOf(...args).json.resource.helm_release.web;
    return { chart, values, postrender };
  };
  const before = inputs(JOB, ["Job"], IMAGES, released());
  expect(inputs(JOB, ["Job"], IMAGES)).toEqual(before);
  expect(inputs(JOB, ["Job"], { ...IMAGES, includeHooks: false })).toEqual(before);
});

test("hooks cannot be included where the provider fetches the chart", () => {
  const chart = ChartSource.fromProvider({ url: "https://example.com", name: "a", version: "1.0.0" });
  const postRenderers = [PostRenderer.fromPatches([], { includeHooks: true })];
  expect(() =>
    synth({}, (stack) => new current.SafeHelmRelease(stack, "web", { name: "web", chart, postRenderers })),
  ).toThrow(
    "[prod/web] postRenderers[0].includeHooks needs the chart's content, which fromProvider does not read; use fromRepository",
  );
});
