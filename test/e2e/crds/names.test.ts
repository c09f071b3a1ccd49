import { INTEGER, operatorChart, widgetCrd, widgetProject, yaml } from "../../support/crds";
import { crdAware } from "../../support/release";

test("a CRD whose kind is taken fails the apply, and applies once it is corrected", async () => {
  const { project, widgets } = await widgetProject();
  await project.cluster.apply(widgets.crd({ size: INTEGER }));
  const before = await widgets.create("a", { size: 1 });
  const name = `gadgets.${widgets.group}`;
  const gadgets = (kind: string, fields = {}) =>
    widgetCrd(widgets.group, fields, { names: { plural: "gadgets", singular: "gadget", kind } }, "gadgets");
  const ship = (kind: string) => project.write(operatorChart({ "crds/gadgets.yaml": yaml(gadgets(kind)) }));

  ship("Widget");
  expect(await project.failToDeploy(crdAware(project))).toContain(
    `the CRD ${name} cannot be established: KindConflict, the kind "Widget" is already in use by the CRD ${widgets.name}`,
  );
  expect([await project.cluster.get("crd", name), await project.history("web")]).toEqual([undefined, []]);

  // The API server agrees. What it stores all the same is what an apply without the check leaves behind.
  await project.cluster.apply(gadgets("Widget", { size: INTEGER }));
  await project.kubectl("wait", "--for=condition=NamesAccepted=False", "crd", name);
  const { uid } = (await project.cluster.get("crd", name)).metadata;
  ship("Gadget");
  await project.deploy(crdAware(project));
  await project.kubectl("wait", "--for=condition=Established", "crd", name);
  expect([await widgets.get("a"), (await project.cluster.get("crd", name)).metadata.uid]).toEqual([before, uid]);
  await project.expectEmptyPlan();
});
