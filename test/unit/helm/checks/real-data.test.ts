import { faults, warnings, withSchema } from "./support";
import { MistakePolicy } from "../../../../src";
import { describeWithData, readData } from "../../../support/real-data";

test("a chart's defaults, restated as values, are no mistake", () => {
  const defaults = { port: 80, ports: [], labels: { enabled: true } };
  expect(warnings(withSchema({}, defaults), { values: defaults })).toEqual([]);
});

describeWithData("traefik", () => {
  const read = (name: string) => readData("traefik", name);
  const chart = () => ({ "values.yaml": read("values.yaml"), "values.schema.json": read("values.schema.json") });

  test("its defaults pass, also when they are given as a values file", () => {
    expect(warnings(chart(), {})).toEqual([]);
    expect(warnings(chart(), { valuesFiles: ["chart/values.yaml"], mistakePolicy: MistakePolicy.STRICT })).toEqual([]);
  });

  test("a wrong type and a mistyped key are reported by path", () => {
    expect(faults(chart(), { set: { "deployment.enabled": "yes", "ports.web.port": "80", deploymnet: {} } })).toEqual([
      "values.deployment.enabled is a string, but the schema wants a boolean",
      "values.deploymnet is not a key that the schema allows; did you mean deployment?",
      expect.stringMatching(/^values\.ports\.web\.port is a string, but the schema wants an integer/),
    ]);
  });
});
