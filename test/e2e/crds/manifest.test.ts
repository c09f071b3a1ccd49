import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { TerraformStack } from "cdktf";
import { CrdAwareReleaseProps, Delivery } from "../../../src";
import { INTEGER, operatorChart, STRING, widgetProject, yaml } from "../../support/crds";
import { Project } from "../../support/project";
import { crdAware } from "../../support/release";
import { destroyedIn, releasesOf } from "../../support/stacks";

const build = (project: Project, props: Partial<CrdAwareReleaseProps>) => (stack: TerraformStack) => {
  project.kubernetesProvider(stack);
  crdAware(project, props)(stack);
};
const MANIFEST = { crdDelivery: Delivery.MANIFEST };

test("a generated CRD settles as a manifest, shows drift by field, refuses a destroy, and stays when it leaves the code", async () => {
  const { project, widgets } = await widgetProject();
  const description = "Costs ${price}, or %{ if x }.";
  const crd = widgets.crd({ size: { ...INTEGER, description } }, { preserveUnknownFields: false });
  const generated = { ...crd, metadata: { ...crd.metadata, creationTimestamp: null }, status: { storedVersions: [] } };
  project.write(
    operatorChart({ "crds/a.yaml": yaml(generated), "templates/a.yaml": yaml(widgets.object("a", { size: 1 })) }),
  );
  expect(project.synth(build(project, MANIFEST)).warnings).toEqual([expect.stringContaining("no data-loss guard")]);
  await project.terraform.apply();
  expect((await widgets.live()).spec.versions).toEqual(crd.spec.versions);
  expect((await widgets.get("a")).spec).toEqual({ size: 1 });
  await project.expectEmptyPlan();

  await project.cluster.apply(
    widgets.crd({ size: { ...INTEGER, description: "by hand" } }),
    "--server-side",
    "--force-conflicts",
  );
  expect(await project.terraform.apply()).toContain('"by hand" ->');
  expect((await widgets.live()).spec.versions).toEqual(crd.spec.versions);
  await project.expectEmptyPlan();
  await expect(project.terraform.destroy()).rejects.toThrow("Instance cannot be destroyed");

  const { uid } = (await widgets.live()).metadata;
  await project.deploy(build(project, { ...MANIFEST, excludeCrds: [widgets.name] }));
  expect((await widgets.live()).metadata.uid).toBe(uid);
  await project.expectEmptyPlan();
});

test("switching deliveries, either way, deletes nothing", async () => {
  const { project, widgets } = await widgetProject();
  widgets.ship("crds", { size: INTEGER });
  await project.deploy(build(project, {}));
  const [{ uid }, widget] = [(await widgets.live()).metadata, await widgets.create("a", { size: 1 })];

  await project.deploy(build(project, MANIFEST));
  expect(await releasesOf(project)).toEqual(["web"]);
  await project.expectEmptyPlan();
  widgets.ship("crds", { size: INTEGER, b: STRING });
  await project.deploy(build(project, MANIFEST));
  expect(await widgets.fields()).toEqual(["b", "size"]);

  widgets.ship("crds", { size: INTEGER, b: STRING, c: STRING });
  expect(destroyedIn(await project.deploy(build(project, {})))).toEqual([]);
  expect([(await widgets.live()).metadata.uid, await widgets.fields(), await widgets.get("a")]).toEqual([
    uid,
    ["b", "c", "size"],
    widget,
  ]);
  await project.expectEmptyPlan();
});

test("switching deletes nothing when the cluster's two providers have different aliases", async () => {
  const { project, widgets } = await widgetProject();
  const aliased = (asManifest: boolean) => (stack: TerraformStack) => {
    const kubernetesProvider = new KubernetesProvider(stack, "eu", {
      alias: "eu",
      configPath: project.cluster.kubeconfig,
    });
    crdAware(project, asManifest ? { ...MANIFEST, kubernetesProvider } : {})(stack);
  };
  widgets.ship("crds", { size: INTEGER });
  await project.deploy(aliased(true));
  const widget = await widgets.create("a", { size: 1 });
  expect(await project.deploy(aliased(false))).toContain("0 to destroy");
  expect(await widgets.get("a")).toEqual(widget);
  await project.expectEmptyPlan();
});
