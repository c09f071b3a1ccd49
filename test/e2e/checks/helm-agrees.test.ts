import { TerraformStack, TerraformVariable } from "cdktf";
import fc from "fast-check";
import { ChartSource, SafeHelmRelease } from "../../../src";
import { Value } from "../../../src/core/value";
import { Generation } from "../../../src/helm/checks/dialect";
import { fails } from "../../../src/helm/checks/outcome";
import { Schema } from "../../../src/helm/checks/schema";
import { validate } from "../../../src/helm/checks/validator";
import { tryExec } from "../../../testbed/exec";
import { installTools, isolatedEnv, pinnedTools, Tools } from "../../../testbed/tools";
import { chartYaml, echoChart, echoed } from "../../support/charts";
import { tempFolder, under } from "../../support/files";
import { Project } from "../../support/project";
import { anySchema, anyValue, DRAFTS } from "../../unit/helm/checks/arbitraries";
import { withSchema } from "../../unit/helm/checks/support";

type Case = [schema: object, v: unknown];

const HELMS: [Generation, () => Tools][] = [
  // It has the same validator as the provider's 3.18.4, which conda-forge lacks.
  ["earlier", () => installTools("kubernetes-helm=3.17.3")],
  ["later", pinnedTools],
];

/** The cases that Helm refuses. Each is a subchart, so that one run judges them all. */
async function refusedByHelm(tools: Tools, cases: Case[]): Promise<Case[]> {
  const subcharts = cases.map(([schema], index) =>
    under(`charts/case${index}`, { "Chart.yaml": chartYaml(`case${index}`), ...withSchema(schema) }),
  );
  const values = Object.fromEntries(cases.map(([, v], index) => [`case${index}`, { v }]));
  const cwd = tempFolder(
    Object.assign({ "Chart.yaml": chartYaml(), "given.json": JSON.stringify(values) }, ...subcharts),
  );
  const env = isolatedEnv(tempFolder(), tools);
  const { output } = await tryExec("helm", ["template", ".", "--values=given.json"], { cwd, env });
  return cases.filter((_, index) => output.includes(`case${index}:\n`));
}

function refusedHere(generation: Generation, cases: Case[]): Case[] {
  return cases.filter(([schema, v]) => fails(validate(new Schema(schema as Value), generation, { v: v as Value })));
}

describe.each(HELMS)("the %s validator", (generation, tools) => {
  test.each(Object.keys(DRAFTS).map(Number))("gives Helm's verdict on random schemas of draft %d", async (draft) => {
    const cases = fc.sample(fc.tuple(anySchema(draft), anyValue), { seed: draft, numRuns: 400 });
    const refused = await refusedByHelm(tools(), cases);
    expect(refusedHere(generation, cases)).toEqual(refused);
    expect(refused.length).toBeGreaterThan(50);
    expect(refused.length).toBeLessThan(350);
  });

  test("refuses no text that Helm finds to be in its format", async () => {
    const formats = `date time date-time hostname email idn-email ipv4 ipv6 uri iri uri-reference iri-reference uuid
      json-pointer relative-json-pointer duration`.split(/\s+/);
    const texts = ["", "a", "A.b-c", "a.b.", "a_b", "a@b", "A <a@b>", '"a b"@[1.2.3.4]', "1.2.3.4", "01.2.3.4", "::1"]
      .concat(["::ffff:1.2.3.4", "a:b", "//a", "/a", "a\\b", "0#", "2024-01-31", "1:02:03", "10:00:00Z", "é"])
      .concat(["2024-01-31t10:00:00z", "2024-01-31T10:00:00.5+01:00", "123E4567-e89b-12d3-a456-426614174000"]);
    const cases = formats.flatMap((format) =>
      texts.map((text): Case => [{ $schema: DRAFTS[7], properties: { v: { format } } }, text]),
    );
    const [here, helm] = [refusedHere(generation, cases), await refusedByHelm(tools(), cases)];
    expect(here.filter((one) => !helm.includes(one))).toEqual([]);
    expect(here.length).toBeGreaterThan(helm.length * 0.8);
  });
});

test("the apply refuses what the check refuses, and accepts what it lets through", async () => {
  const schema = {
    $schema: DRAFTS[2020],
    properties: { replicas: { type: "integer" }, tls: { dependentRequired: { cert: ["key"] } } },
  };
  const project = await Project.create(under("chart", echoChart(withSchema(schema))));
  const build = (values: (stack: TerraformStack) => object, checkSchema?: boolean) => (stack: TerraformStack) => {
    const chart = ChartSource.fromDirectory("chart");
    new SafeHelmRelease(stack, "web", {
      name: "web",
      namespace: project.namespace,
      chart,
      values: values(stack),
      checkSchema,
    });
  };
  const wrong = () => ({ replicas: "2" });
  expect(() => project.synth(build(wrong))).toThrow("values.replicas is a string, but the schema wants an integer");
  expect(await project.failToDeploy(build(wrong, false))).toContain("replicas: Invalid type. Expected: integer");

  const doubtful = build((stack) => ({
    replicas: new TerraformVariable(stack, "replicas", { type: "number", default: 2 }).stringValue,
    tls: { cert: "a" },
  }));
  expect(project.synth(doubtful).warnings).toEqual([
    "values.tls.key is missing, but the schema requires it with cert (for Helm 3.18.5 and later)",
  ]);
  await project.terraform.apply();
  expect(echoed(await project.get("configmap", "web"))).toEqual({ replicas: 2, tls: { cert: "a" } });
  await project.expectEmptyPlan();
});
