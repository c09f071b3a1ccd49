import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installTools } from "../../testbed/tools";
import { configMap, echoChart, echoed } from "../support/charts";
import { under } from "../support/files";
import { Project } from "../support/project";
import { web } from "../support/release";

/** What a program on the bindings of provider 2.x synthesizes. */
function oldStack(project: Project, version: string) {
  const release = {
    name: "web",
    namespace: project.namespace,
    chart: "../../../chart",
    values: ["tag: one"],
    set: [{ name: "replicas", value: "3" }],
    set_sensitive: [{ name: "password", value: "open-sesame" }],
  };
  return {
    terraform: {
      required_providers: { helm: { source: "hashicorp/helm", version } },
      backend: { local: { path: join(project.folder, "terraform.prod.tfstate") } },
    },
    provider: { helm: [{ kubernetes: { config_path: project.cluster.kubeconfig } }] },
    resource: { helm_release: { web: release } },
  };
}

test.each(["2.9.0", "2.17.0"])(
  "a state of Helm provider %s becomes a SafeHelmRelease in one apply",
  async (version) => {
    const files = under("chart", echoChart({ "templates/other.yaml": configMap({ a: "b" }, "other") }));
    const project = await Project.create(files, { tools: [installTools(`terraform-provider-helm=${version}`)] });
    mkdirSync(project.terraform.folder, { recursive: true });
    writeFileSync(join(project.terraform.folder, "cdk.tf.json"), JSON.stringify(oldStack(project, version)));
    await project.terraform.apply();
    const uids = () => project.kubectl("get", "configmaps", "--output=jsonpath={.items[*].metadata.uid}");
    const before = await uids();

    const props = { values: { tag: "one" }, set: { replicas: 3 }, sensitiveValues: { password: "open-sesame" } };
    const output = await project.deploy(web(project, props));

    expect(output).toContain("0 added, 1 changed, 0 destroyed");
    expect([before.split(" ").length, await uids()]).toEqual([2, before]);
    expect(await project.history("web")).toEqual(["superseded", "deployed"]);
    expect(echoed(await project.get("configmap", "web"))).toEqual({ tag: "one", replicas: 3, password: "open-sesame" });
    await project.expectEmptyPlan();
  },
);
