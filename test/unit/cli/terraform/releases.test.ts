import { CONFIG, PLAN } from "../../../../src/cli/terraform/formats";
import { Plan } from "../../../../src/cli/terraform/plan";
import { releasesIn } from "../../../../src/cli/terraform/releases";
import { findStack } from "../../../../src/cli/terraform/stack";
import { tempFolder } from "../../../support/files";

const ours = { set_wo_revision: 1, reset_values: true };
const generated = { ...ours, chart: "./safe-helm/generated/a.tgz" };
const described = (resources: object) => ({ version: 1, resources });

test.each<[string, object, any, boolean, string | undefined]>([
  ["the description's word", {}, described({ "helm_release.a": { role: "probe", path: "" } }), true, "probe"],
  ["plain if the description omits it, whatever it looks like", ours, described({}), true, undefined],
  [
    "in the state once it has left the code",
    { ...generated, metadata: { chart: "safe-helm-probe" } },
    described({}),
    false,
    "probe",
  ],
  ["in its settings with no description", ours, undefined, true, "release"],
  ["in its name before its first install", { ...generated, name: "crd-a" }, undefined, true, "crd"],
  ["plain without those settings", { reset_values: true }, undefined, true, undefined],
])("a release's role is %s", (_, attributes, description, isInCode, role) => {
  const change = { [isInCode ? "after" : "before"]: attributes };
  const json = PLAN.parse({
    resource_changes: [{ address: "helm_release.a", mode: "managed", type: "helm_release", name: "a", change }],
  });
  const config = CONFIG.parse({ resource: { helm_release: isInCode ? { a: {} } : {} } });
  expect(releasesIn(new Plan(json, config), description).map(({ made }) => made?.role)).toEqual([role]);
});

test("a description in a later format is refused", () => {
  const folder = tempFolder({
    "manifest.json": JSON.stringify({ stacks: { prod: { workingDirectory: "prod" } } }),
    "prod/cdk.tf.json": "{}",
    "prod/safe-helm/stack.json": '{ "version": 2 }',
  });
  expect(() => findStack(undefined, folder)).toThrow(
    "stack.json is from another version of cdktf-safe-helm; run the command",
  );
});
