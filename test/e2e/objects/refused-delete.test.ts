import { setTimeout } from "node:timers/promises";
import { TerraformStack } from "cdktf";
import { KubernetesObjects } from "../../../src";
import { configMap } from "../../support/charts";
import { cli, diffOf, driftIn } from "../../support/cli";
import { operatorChart } from "../../support/crds";
import { Project } from "../../support/project";
import { web } from "../../support/release";
import { eventually } from "../../support/wait";

const LOCKED = `{{ if .Values.locked }}\n${configMap({}, "locked-chart")}{{ end }}`;

/** An admission policy that refuses to delete the project's ConfigMaps whose names start with `locked`. */
async function lock(project: Project): Promise<void> {
  const [apiVersion, metadata] = ["admissionregistration.k8s.io/v1", { name: project.namespace }];
  const resourceRules = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["DELETE"], resources: ["configmaps"] }];
  const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": project.namespace } };
  const validations = [{ expression: "!oldObject.metadata.name.startsWith('locked')" }];
  const policy = { matchConstraints: { resourceRules, namespaceSelector }, validations };
  const binding = { policyName: project.namespace, validationActions: ["Deny"] };
  await project.cluster.apply({ apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec: policy });
  await project.cluster.apply({ apiVersion, kind: "ValidatingAdmissionPolicyBinding", metadata, spec: binding });
}

test("a refused delete fails the apply or the destroy, and later upgrades remember it", async () => {
  const project = await Project.create(operatorChart({ "templates/locked.yaml": LOCKED }));
  const build =
    (...names: string[]) =>
    (stack: TerraformStack) => {
      const objects = names.map((name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } }));
      new KubernetesObjects(stack, "set", { name: "set", namespace: project.namespace, objects });
      web(project, { values: { locked: names.includes("free") } })(stack);
    };
  const uid = async (name: string) => (await project.get("configmap", name))?.metadata.uid;
  await lock(project);
  expect(await project.deploy(build("free", "other", "locked"))).not.toContain("LEFT BEHIND");
  const path = `/api/v1/namespaces/${project.namespace}/configmaps/locked?dryRun=All`;
  await eventually(async () => (await project.cluster.request("DELETE", path)).status === 422);
  const before = await uid("locked");

  const failure = await project.failToDeploy(build("other"));
  expect(failure).toContain(`ConfigMap "locked" in namespace "${project.namespace}" exists`);
  expect(failure).toContain("LEFT BEHIND: it left the code, but was not deleted");
  expect(await uid("free")).toBeUndefined();
  // Helm and Terraform tell the time in seconds, and a plan in the second of the upgrade would report it again.
  await setTimeout(1000);
  await project.expectEmptyPlan();
  expect(driftIn(await diffOf(project))).toEqual(["left-behind locked", "left-behind locked-chart"]);
  const withHelm = { folder: project.folder, env: { ...project.env, SAFE_HELM_BINARY: "other-helm" } };
  expect((await cli(withHelm, "diff")).output).toContain("other-helm is needed to render the releases");

  const warned = (await project.deploy(build())).replace(/\s+/g, " ");
  expect(warned).toContain(`left the code earlier and were not deleted: ConfigMap ${project.namespace}/locked. Delete`);
  expect(await uid("other")).toBeUndefined();

  await project.deploy(build("locked"));
  expect(await project.terraform.assertEmptyPlan()).not.toContain("Warning");

  const destroy = await project.terraform.attempt("destroy", "-auto-approve");
  expect([destroy.code, destroy.output]).toEqual([1, expect.stringMatching(/failed to delete\s+release:\s+obj-set/)]);
  expect(await project.history("obj-set")).toContain("uninstalling");
  expect([before.length, await uid("locked")]).toEqual([36, before]);
});
