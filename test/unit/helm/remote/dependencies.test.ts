import { chart, entry, NEEDS_HELM, URL, warmUser } from "./seeded";
import { ChartSource } from "../../../../src";
import { chartYaml } from "../../../support/charts";
import { FileTree } from "../../../support/files";
import { packagedChart } from "../../../support/repository";
import { staged } from "../../../support/repository-user";

const app = ChartSource.fromDirectory("app");
const db = (version?: string, repository = URL) => ({ name: "db", version, repository });
const needs = (...dependencies: object[]) => ({ "app/Chart.yaml": chartYaml("app", { dependencies }) });
const pins = (...dependencies: object[]) => ({ "app/Chart.lock": JSON.stringify({ dependencies }) });
const vendored = (version: string) => ({ [`app/charts/db-${version}.tgz`]: packagedChart("db", version, "vendored") });
const user = (files: FileTree) => warmUser([entry("db", "1.1.0"), entry("db", "1.x", "1.2.0")], files);

test.each<[string, FileTree, string]>([
  ["a copy that fits Chart.yaml", { ...needs(db("1.x")), ...vendored("1.0.0") }, "1.0.0 vendored"],
  ["any copy, with no version", { ...needs(db()), ...vendored("1.0.0") }, "1.0.0 vendored"],
  [
    "a copy that fits Chart.lock",
    { ...needs(db("1.x")), ...pins(db("1.0.0")), ...vendored("1.0.0") },
    "1.0.0 vendored",
  ],
  [
    "a copy, past an old Chart.lock",
    { ...needs(db("2.x")), ...pins(db("1.0.0")), ...vendored("2.0.0") },
    "2.0.0 vendored",
  ],
  ["Chart.lock over a copy", { ...needs(db("1.x")), ...pins(db("1.1.0")), ...vendored("1.0.0") }, "1.1.0 first"],
  ["an ignored Chart.lock", { ...needs(db("1.x")), ...pins(db("1.1.0")), "app/.helmignore": "*.lock" }, "1.1.0 first"],
  ["the library's lock, with no Chart.lock", needs(db("1.x", `${URL}/`)), "1.2.0 first"],
  [
    "requirements.lock",
    {
      "app/Chart.yaml": chartYaml("app", { apiVersion: "v1" }),
      "app/requirements.yaml": JSON.stringify({ dependencies: [db("1.x")] }),
      "app/requirements.lock": JSON.stringify({ dependencies: [db("1.1.0")] }),
    },
    "1.1.0 first",
  ],
])("uses %s", (_, files, expected) => {
  expect(staged(user(files).synth(app))).toEqual([expected]);
});

test("a dependency and a release of one chart get the same version", () => {
  const result = user(needs(db("1.x"))).synth([app, chart("db", "1.x")]);
  expect([staged(result), staged(result, "r1")]).toEqual([["1.2.0 first"], ["1.2.0 first"]]);
});

const OUT_OF_DATE = 'its Chart.lock is out of date; run: helm dependency update "app"';

test.each<[FileTree, string]>([
  [{ ...needs(db("2.x")), ...pins(db("1.1.0")) }, OUT_OF_DATE],
  [{ ...needs(db("1.x")), ...pins(db("1.1.0", `${URL}-old`)) }, OUT_OF_DATE],
  [{ ...needs(db("1.x")), ...pins() }, OUT_OF_DATE],
  [{ ...needs(db("1.x")), "app/Chart.lock": "dependencies: [\n" }, 'chart "app" > Chart.lock is not valid YAML'],
  [needs(db("latest")), 'chart "app" > dependency db > version "latest" is neither a version nor a range'],
  [needs(db("1.x", "https://me:s3cret@charts.example.com")), "dependency db > repository holds credentials"],
  [needs(db("1.x", "stable")), 'chart "app" lacks its dependency db; run: helm dependency build "app"'],
  [needs(db("2.x")), NEEDS_HELM],
])("refuses what it cannot use: %#", (files, message) => {
  expect(user(files).failure(app)).toContain(message);
});
