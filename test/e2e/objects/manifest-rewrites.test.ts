import { DataResource, TerraformStack, Token } from "cdktf";
import fc from "fast-check";
import { Delivery, KubernetesObjects } from "../../../src";
import { canonicalQuantity } from "../../../src/kube/quantity";
import { Widgets } from "../../support/crds";
import { Project, sharedCluster } from "../../support/project";
import { variable } from "../../support/release";

const SECRET = "open-sesame";

test("what the server rewrites and controllers add neither fails an apply nor shows in a plan", async () => {
  const project = await Project.create();
  const { namespace, cluster } = project;
  const widgets = new Widgets(project);
  const crd = widgets.crd({ config: { type: "object", "x-kubernetes-preserve-unknown-fields": true } });
  crd.spec.versions[0].schema.openAPIV3Schema.properties.metadata = { type: "object" };
  await cluster.apply(crd);
  const metadata = { name: "a", namespace };
  const build = (note: string) => (stack: TerraformStack) => {
    project.kubernetesProvider(stack);
    const later = Token.asString(
      new DataResource(stack, "later", { input: { cpu: "0.25" } }).interpolationForAttribute("output.cpu"),
    );
    const limits = { cpu: "2000m", memory: `${variable(stack, "memory", 1024).numberValue}Mi` };
    const containers = [{ name: "a", image: "a", resources: { limits, requests: { cpu: later } } }];
    const labels = { app: "a" };
    const template = { metadata: { labels, annotations: { note } }, spec: { containers } };
    const job = { template: { ...template, spec: { containers, restartPolicy: "Never" } } };
    const hard = { cpu: 0.5, pods: 1000, memory: "1.5Gi", secrets: variable(stack, "secrets", 5).numberValue };
    const password = variable(stack, "password", SECRET + note, true).stringValue;
    const set = (name: string, objects: object[], computedFields?: string[]) =>
      new KubernetesObjects(stack, name, { name, objects, computedFields, delivery: Delivery.MANIFEST });
    set("built-in", [
      { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { selector: { matchLabels: labels }, template } },
      { apiVersion: "batch/v1", kind: "Job", metadata, spec: { template: { ...job.template, metadata: { labels } } } },
      { apiVersion: "v1", kind: "ResourceQuota", metadata, spec: { hard } },
    ]);
    const widget = { apiVersion: `${namespace}.example.com/v1`, kind: "Widget", metadata, spec: { config: { note } } };
    const shared = set(
      "shared",
      [widget, { apiVersion: "v1", kind: "ConfigMap", metadata, data: { password } }],
      ["data", "spec.config"],
    );
    // It fails unless the set has been applied.
    const command = `kubectl --kubeconfig=${cluster.kubeconfig} --namespace=${namespace} get configmap a`;
    new DataResource(stack, "after", { dependsOn: [shared], provisioners: [{ type: "local-exec", command }] });
  };
  const read = async () =>
    JSON.parse(
      await project.kubectl("get", `deployment,job,quota,configmap,widgets.${namespace}.example.com`, "--output=json"),
    ).items;
  const printed = [await project.deploy(build("one"))];
  const uids = (await read()).map((live: any) => live.metadata.uid);

  await project.kubectl("rollout", "restart", "deployment/a");
  await cluster.request("PATCH", `/api/v1/namespaces/${namespace}/configmaps/a?fieldManager=controller`, {
    data: { added: "x" },
  });
  await cluster.request(
    "PATCH",
    `/apis/${namespace}.example.com/v1/namespaces/${namespace}/widgets/a?fieldManager=controller`,
    { spec: { config: { added: "x" } } },
  );
  // Only the map that has no schema has to take its new key into the manifest.
  expect(await project.terraform.apply()).toMatch(/_Widget\S+ will be updated in-place[^]*0 added, 1 changed/);
  printed.push(await project.deploy(build("two")));

  const all = await read();
  const [deployment, , quota, config, widget] = all;
  expect([uids.length, all.map((live: any) => live.metadata.uid)]).toEqual([5, uids]);
  expect(deployment.spec.template.spec.containers[0].resources).toEqual({
    limits: { cpu: "2", memory: "1Gi" },
    requests: { cpu: "250m" },
  });
  expect(deployment.spec.template.metadata.annotations).toEqual({
    note: "two",
    "kubectl.kubernetes.io/restartedAt": expect.any(String),
  });
  expect(quota.spec.hard).toEqual({ cpu: "500m", pods: "1k", memory: "1536Mi", secrets: "5" });
  expect([config.data, widget.spec.config]).toEqual([
    { password: `${SECRET}two`, added: "x" },
    { note: "two", added: "x" },
  ]);
  expect(printed.join()).not.toMatch(/open-sesame|Deprecated/);
  await project.expectEmptyPlan();
});

test("the API server keeps a canonical quantity as it is, and gives the original the same one", async () => {
  const number = fc.stringMatching(/^(0|[1-9]\d{0,2}0{0,3}|1024|2048)(\.\d{1,4})?$/);
  const suffix = fc.constantFrom("", "n", "u", "m", "k", "M", "G", "Ki", "Mi", "Gi", "e3", "e-2", "E4");
  const given = fc.sample(fc.tuple(number, suffix), { seed: 1, numRuns: 500 }).map((parts) => parts.join(""));
  const stored = async (quantities: string[]): Promise<string[]> => {
    const hard = Object.fromEntries(quantities.map((one, index) => [`requests.a.io/r${index}`, one]));
    const limits = [{ type: "a.io/any", max: hard }];
    const path = "/api/v1/namespaces/default/limitranges?dryRun=All";
    const { body } = await sharedCluster().request("POST", path, { metadata: { name: "a" }, spec: { limits } });
    return Object.keys(hard).map((key) => body.spec.limits[0].max[key]);
  };
  const canonical = given.map((one) => canonicalQuantity(one, true));
  expect(await stored(canonical)).toEqual(canonical);
  // The server keeps a few spellings that are not its own.
  const same = (await stored(given)).map((one, index) => (one === given[index] ? canonical[index] : one));
  expect(same).toEqual(canonical);
});
