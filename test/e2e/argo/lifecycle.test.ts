import { join } from "node:path";
import { TerraformStack } from "cdktf";
import { ChartSource, Delivery, SafeHelmRelease } from "../../../src";
import { startControlPlane } from "../../../testbed/control-plane";
import { CASCADE, installArgoCrds, Shop } from "../../support/argo";
import { argoCrd } from "../../support/argo-crds";
import { echoChart } from "../../support/charts";
import { inFolder, under } from "../../support/files";
import { Project } from "../../support/project";
import { Repository } from "../../support/repository";

test.each([Delivery.MANIFEST, Delivery.HELM])("%s: Argo CD outlives an Application's finalizers", async (delivery) => {
  await installArgoCrds("Application");
  const shop = await Shop.create();
  const { project } = shop;
  project.write(under("chart", echoChart()));
  await project.deploy((stack: TerraformStack) => {
    const chart = ChartSource.fromDirectory("chart");
    const argoCd = new SafeHelmRelease(stack, "argo-cd", { name: "argo-cd", namespace: project.namespace, chart });
    shop.app({ delivery, dependsOn: [argoCd], cascadeDelete: true, timeout: 3 })(stack);
  });
  await project.expectEmptyPlan();

  // No controller runs the finalizer, so the destroy must stop short of Argo CD.
  const stuck = await project.terraform.attempt("destroy", "-auto-approve");
  expect([stuck.code, stuck.output]).toEqual([1, expect.stringMatching(/Timed out|deadline exceeded/)]);
  expect((await shop.live()).metadata).toMatchObject({ finalizers: [CASCADE], deletionTimestamp: expect.any(String) });
  expect(await project.history("argo-cd")).toEqual(["deployed"]);

  await shop.edit("argocd-application-controller", ({ metadata }) => (metadata.finalizers = []));
  await project.terraform.destroy();
  expect([await shop.live(), await project.history("argo-cd")]).toEqual([undefined, []]);
});

test("the example puts Argo CD, a project and the root Application on an empty cluster in one apply", async () => {
  const { cluster, stop } = await startControlPlane();
  try {
    const repository = await Repository.start();
    const crds = ["Application", "AppProject"].map((kind) => JSON.stringify(argoCrd(kind)));
    await repository.publish("argo-cd", "10.11.0", "stand-in", {
      "crds.json": crds.join("\n---\n"),
      "templates/crds.yaml": '{{ .Files.Get "crds.json" }}',
    });
    const project = await Project.create({}, { cluster, stack: "argo-bootstrap" });
    Object.assign(project.env, { KUBE_CONFIG_PATH: cluster.kubeconfig, TF_VAR_chart_repository: repository.url });
    const env = { ...project.env, CDKTF_OUTDIR: join(project.folder, "cdktf.out") };
    inFolder(project.folder, () => jest.requireActual("../../../examples/argo-bootstrap/main"), env);

    await project.terraform.apply();

    const root = await cluster.get("application", "root", "argocd");
    const platform = await cluster.get("appproject", "platform", "argocd");
    expect(root.spec).toMatchObject({ project: "platform", source: { repoURL: platform.spec.sourceRepos[0] } });
    expect(root.metadata.finalizers).toBeUndefined();
    await project.expectEmptyPlan();
    expect(await project.terraform.destroy()).toMatch(
      /root: Destruction complete[^]*platform: Destroying[^]*platform: Destruction complete[^]*argo-cd: Destroying/,
    );
  } finally {
    await stop();
  }
});
