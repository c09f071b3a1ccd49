import { existsSync } from "node:fs";
import { join } from "node:path";
import { chartYaml } from "../../support/charts";
import { changesIn, diffOf } from "../../support/cli";
import { Project } from "../../support/project";
import { released } from "../../support/released";

test("diff reads a folder from a version that wrote no description", async () => {
  const { ChartSource, KubernetesObjects, SafeHelmRelease } = released();
  const config = (name: string, value: string) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name },
    data: { value },
  });
  const project = await Project.create({
    "web/Chart.yaml": chartYaml("web"),
    "web/templates/config.yaml": JSON.stringify(config("web", "a")),
  });
  const { namespace } = project;
  const build = (value: string) => (stack: any) => {
    new SafeHelmRelease(stack, "web", { name: "web", namespace, chart: ChartSource.fromDirectory("web") });
    new KubernetesObjects(stack, "set", { name: "set", namespace, objects: [config("set", value)] });
  };
  await project.deploy(build("a"));
  await project.kubectl("delete", "configmap", "web");
  project.synth(build("b"));
  expect(existsSync(join(project.folder, "cdktf.out/stacks/prod/safe-helm/stack.json"))).toBe(false);

  const report = await diffOf(project);
  expect([report.code, changesIn(report)]).toEqual([2, ["change ConfigMap set"]]);
  expect(report.resources.flatMap(({ drift }) => drift)).toMatchObject([
    { type: "deleted", fix: [{ text: "change the redeployKey of prod/web, and deploy" }] },
  ]);
});
