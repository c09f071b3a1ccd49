import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformStack, Token } from "cdktf";
import { Header } from "tar";
import { ChartSource, SafeHelmRelease, SafeHelmReleaseProps } from "../../../src";
import { writeArchive } from "../../../src/helm/chart/archive";
import { chartYaml } from "../../support/charts";
import { FileTree, tempFolder, under } from "../../support/files";
import { synth } from "../../support/synth";

const CHART = { "chart/Chart.yaml": chartYaml() };
const release = (props: Partial<SafeHelmReleaseProps>) => (stack: TerraformStack) =>
  new SafeHelmRelease(stack, "web", { name: "web", chart: ChartSource.fromDirectory("chart"), ...props });
const archive = { chart: ChartSource.fromArchive("a.tgz") };
const fetched = (options: object) => ({
  chart: ChartSource.fromProvider({ url: "https://example.com", name: "a", version: "1.0.0", ...options }),
});
const depends = (dependency: object) => ({
  "chart/Chart.yaml": chartYaml("web", { dependencies: [{ name: "lib", version: "1.0.0", ...dependency }] }),
});
const token = Token.asString(Token.asAny("x"));
const cycle: any = { a: {} };
cycle.a.b = cycle;
const deep = Array.from({ length: 101 }).reduce<object>((inner) => ({ a: inner }), {});

function archiveWith(path: string) {
  const header = new Header({ path, size: 0, type: "File" });
  header.encode();
  return gzipSync(Buffer.concat([header.block!, Buffer.alloc(1024)]));
}

test.each<[string, FileTree, Partial<SafeHelmReleaseProps>]>([
  ['chart "nope" does not exist; check the path', {}, { chart: ChartSource.fromDirectory("nope") }],
  ['chart "empty" has no Chart.yaml; point at', { "empty/a": "" }, { chart: ChartSource.fromDirectory("empty") }],
  [
    'chart "a.tgz" is a file, not a folder; use ChartSource.fromArchive',
    { "a.tgz": "" },
    { chart: ChartSource.fromDirectory("a.tgz") },
  ],
  ["chart is a token, but its files are read at synth", {}, { chart: ChartSource.fromDirectory(token) }],
  ["chart is not a ChartSource", {}, { chart: "chart" as any }],
  ['chart "chart" is a library chart', { "chart/Chart.yaml": chartYaml("a", { type: "library" }) }, {}],
  ['chart "chart" has no version in Chart.yaml', { "chart/Chart.yaml": "name: a" }, {}],
  ['chart "chart" has the version "latest"', { "chart/Chart.yaml": "name: a\nversion: latest" }, {}],
  ['chart "chart" > charts/README.md has no Chart.yaml', { "chart/charts/README.md": "" }, {}],
  ['chart "chart" > values.yaml is not valid YAML at line 2', { "chart/values.yaml": "a: 1\n b: 2" }, {}],
  ['chart "chart" > .helmignore line 2 uses **', { "chart/.helmignore": "\na/**" }, {}],
  ['chart "chart" > .helmignore line 1 is not a valid pattern', { "chart/.helmignore": "[a" }, {}],
  [
    'chart "chart" has the file big, which is past Helm\'s limit of 5 MiB',
    { "chart/big": Buffer.alloc(5 * 2 ** 20 + 1) },
    {},
  ],
  ['chart "chart" has the file a\\b, whose name Helm cannot package', { "chart/a\\b": "" }, {}],
  ['chart "chart" lacks its dependency lib; run: helm dependency build "chart"', depends({}), {}],
  [
    'chart "chart" lacks its dependency lib; check that file://../lib exists',
    depends({ repository: "file://../lib" }),
    {},
  ],
  [
    'chart "chart" depends on lib 1.0.0, but file://../lib holds lib 2.0.0',
    { ...depends({ repository: "file://../lib" }), "lib/Chart.yaml": chartYaml("lib", { version: "2.0.0" }) },
    {},
  ],
  ['chart "chart" has the alias "db.", which Helm refuses', depends({ alias: "db." }), {}],
  ['chart "chart" > .helmignore has CR line ends or is UTF-16', { "chart/.helmignore": "# keys\r*.key\r" }, {}],
  [
    'chart "chart" > .helmignore has CR line ends or is UTF-16',
    { "chart/.helmignore": Buffer.from("\ufeff*.key", "utf16le") },
    {},
  ],
  ['chart "chart" depends on itself', depends({ repository: "file://." }), {}],
  ['chart "a.tgz" is not a whole gzipped tar archive', { "a.tgz": "text" }, archive],
  ['chart "a.tgz" is not a whole gzipped tar archive', { "a.tgz": gzipSync("not a tar".repeat(100)) }, archive],
  ['chart "a.tgz" has the entry "a/../../x", which is outside', { "a.tgz": archiveWith("a/../../x") }, archive],
  ['chart "a.tgz" has the entry "a//etc/x", which is outside', { "a.tgz": archiveWith("a//etc/x") }, archive],
  [
    'chart "a.tgz" lacks its dependency lib',
    { "a.tgz": writeArchive(new Map([["Chart.yaml", Buffer.from(depends({})["chart/Chart.yaml"])]])) },
    archive,
  ],
  ['chart version "^1.0.0" is a range', {}, fetched({ version: "^1.0.0" })],
  ['chart version "1.2" is a range', {}, fetched({ version: "1.2" })],
  ["chart url holds credentials", {}, fetched({ url: "https://me:hush@example.com" })],
  ['name "Web" is not a valid name; use at most 53', {}, { name: "Web" }],
  [`name "${"a".repeat(54)}" is not a valid name`, {}, { name: "a".repeat(54) }],
  ['namespace "a.b" is not a valid namespace', {}, { namespace: "a.b" }],
  ["values.a[0] is NaN", {}, { values: { a: [NaN] } }],
  ['values["a.b"] is a function', {}, { values: { "a.b": () => 1 } }],
  ["values.a.b contains itself", {}, { values: cycle }],
  ["values nests deeper than 100 levels", {}, { values: deep }],
  ["values.a is a Date, not plain data", {}, { values: { a: new Date() } }],
  ["values.a is an integer past 2^53", {}, { values: { a: 2 ** 53 } }],
  ["values.a is an integer past 64 bits", {}, { values: { a: 2n ** 63n } }],
  ["values.a has a key past 1000 characters", {}, { values: { a: { ["k".repeat(1001)]: 1 } } }],
  [
    "values.a[0] holds a list or map token among other content",
    {},
    { values: { a: [...Token.asList(Token.asAny([])), "b"] } },
  ],
  ["values is not a map with known keys", {}, { values: Token.asAnyMap(Token.asAny({})) }],
  ["sensitiveValues.a holds a control character", {}, { sensitiveValues: { a: "hush\x7f" } }],
  ['set["a..b"] is not a valid path', {}, { set: { "a..b": 1 } }],
  ['set["a[x]"] is not a valid path', {}, { set: { "a[x]": 1 } }],
  ['set["a[70000]"] has an index past', {}, { set: { "a[70000]": 1 } }],
  ['set["a.b"] goes through a value that is not a map', {}, { values: { a: 1 }, set: { "a.b": 1 } }],
  ['set["a[0]"] goes through a value that is a token', {}, { values: { a: token }, set: { "a[0]": 1 } }],
  ['valuesFiles[0] "v.yaml" does not exist', {}, { valuesFiles: ["v.yaml"] }],
  [
    'valuesFiles[0] "v.yaml" is not valid YAML at line 3',
    { "v.yaml": "a: 1\nb: 2\nc: *hush\n" },
    { valuesFiles: ["v.yaml"] },
  ],
  [
    'valuesFiles[0] "v.yaml" is not valid UTF-8 at line 2',
    { "v.yaml": Buffer.from("a: 1\nb: é", "latin1") },
    { valuesFiles: ["v.yaml"] },
  ],
  ['valuesFiles[0] "v.yaml" holds a list or a scalar', { "v.yaml": "- hush" }, { valuesFiles: ["v.yaml"] }],
  ["atomic always waits, but wait is false", {}, { atomic: true, wait: false }],
  ["timeout is 0.5; pass a whole number", {}, { timeout: 0.5 }],
  ["lifecycle.createBeforeDestroy cannot work", {}, { lifecycle: { createBeforeDestroy: true } }],
  ['movedFrom "old" is not the address of a helm_release', {}, { movedFrom: "old" }],
  ["dependsOn[0] is not a construct", {}, { dependsOn: ["helm_release.a" as any] }],
])("%s", (message, files, props) => {
  const attempt = () => synth({ ...CHART, ...files }, release(props));
  expect(attempt).toThrow(`[prod/web] ${message}`);
  expect(attempt).not.toThrow(/hush/);
});

test.each([
  ["..", "has a symlink loop at templates/link/"],
  ["link", "has a symlink loop at templates/link"],
  ["gone", "has templates/link, a broken symlink"],
])("a symlink to %s", (target, message) => {
  const root = tempFolder({ ...CHART, "chart/templates/a.yaml": "" });
  symlinkSync(target, join(root, "chart/templates/link"));
  expect(() => synth(root, release({}))).toThrow(`[prod/web] chart "chart" ${message}`);
});

test("a chart past 100 MiB", () => {
  const root = tempFolder({ ...CHART, big: Buffer.alloc(5 * 2 ** 20) });
  for (let index = 0; index < 20; index++) symlinkSync("../big", join(root, "chart", `${index}`));
  expect(() => synth(root, release({}))).toThrow('[prod/web] chart "chart" is past Helm\'s limit of 100 MiB');
});

test("subcharts nested past the limit", () => {
  const files = Array.from({ length: 32 }, (_, depth) =>
    under(`chart${"/charts/a".repeat(depth)}`, { "Chart.yaml": chartYaml("a") }),
  );
  expect(() => synth(Object.assign({}, ...files), release({}))).toThrow("nests subcharts past 30 levels");
});

test("two constructs for one release", () => {
  const twice = (stack: TerraformStack) => [
    release({})(stack),
    new SafeHelmRelease(stack, "again", { name: "web", chart: ChartSource.fromDirectory("chart") }),
  ];
  expect(() => synth(CHART, twice)).toThrow("[prod/again] name gives the same release as prod/web");
});

describe("providers", () => {
  const pinned = (version: string) => () =>
    synth(CHART, (stack) => [
      stack.addOverride("terraform.required_providers.helm.version", version),
      release({})(stack),
    ]);

  test.each(["2.15.0", "= 3.0.2", "~> 2.17", "~> 3.0.0", ">= 2, < 3", "< 3.1"])("%s is refused", (version) => {
    expect(pinned(version)).toThrow(
      /\[prod\/web\] helmProvider is version .* older ones drop a post-renderer's arguments/,
    );
  });

  test.each(["3.1.0", "~> 3.0", ">= 2.0", "3.10.0", ">= 3.1, < 4"])("%s is accepted", (version) => {
    expect(pinned(version)().json.resource.helm_release.web.name).toBe("web");
  });

  test("bindings generated for an old provider are refused", () => {
    const old = (stack: TerraformStack) => {
      const helmProvider = new HelmProvider(stack, "old", { alias: "old" });
      Object.assign(helmProvider.terraformGeneratorMetadata!, { providerVersion: "2.15.0" });
      release({ helmProvider })(stack);
    };
    expect(() => synth(CHART, old)).toThrow("helmProvider is version 2.15.0, but 3.1 or later is needed");
  });

  test("a provider of another type, and a driver that guards cannot read", () => {
    expect(() => synth(CHART, (stack) => release({ helmProvider: new NullProvider(stack, "null") })(stack))).toThrow(
      "helmProvider is a null provider",
    );
    const sql = (stack: TerraformStack) => new HelmProvider(stack, "sql", { alias: "sql", helmDriver: "sql" });
    expect(() => synth(CHART, (stack) => release({ helmProvider: sql(stack) })(stack))).toThrow(
      "has a helmDriver whose releases the guards cannot look up",
    );
  });
});

test("HCL output is refused", () => {
  const stack = new TerraformStack(new App({ outdir: tempFolder(), hclOutput: true }), "prod");
  expect(() => release({})(stack)).toThrow(
    "[prod/web] HCL output cannot carry this construct's text and types unchanged; synthesize JSON",
  );
});
