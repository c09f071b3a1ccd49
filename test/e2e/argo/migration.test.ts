import { Manifest } from "@cdktf/provider-kubernetes/lib/manifest";
import { TerraformIterator } from "cdktf";
import { ArgoField, Delivery } from "../../../src";
import { openTofu } from "../../../testbed/tools";
import { CASCADE, CHART, chart, IN_CLUSTER, installArgoCrds, POST_DELETE, Shop } from "../../support/argo";
import { ProjectOptions } from "../../support/project";

beforeAll(() => installArgoCrds("Application"));

const source = { ...CHART, helm: { valuesObject: { replicas: 1 } } };
const sources = [chart({ values: { replicas: 1 } })];

test.each([
  ["the same id", undefined, true],
  ["a for_each address", 'kubernetes_manifest.apps["shop"]', false],
])("a plain Manifest with %s becomes the construct in place", async (_, movedFrom, cascadeDelete) => {
  const shop = await Shop.create();
  await shop.project.deploy((stack) => {
    shop.project.kubernetesProvider(stack);
    const manifest = shop.plain({ source }, { finalizers: [CASCADE] });
    if (movedFrom) new Manifest(stack, "apps", { manifest, forEach: TerraformIterator.fromList(["shop"]) });
    else new Manifest(stack, "shop", { manifest });
  });
  const { uid } = (await shop.live()).metadata;

  const output = await shop.project.deploy(shop.app({ sources, movedFrom, cascadeDelete }));

  const { metadata, spec } = await shop.live();
  expect(output).toContain("0 to add, 1 to change, 0 to destroy");
  expect(metadata.uid).toBe(uid);
  expect(metadata.finalizers).toEqual(cascadeDelete ? [CASCADE] : undefined);
  expect(spec.source.helm).toEqual({ values: "replicas: 1\n" });
  await shop.project.expectEmptyPlan();
});

test.each<[Delivery, string, () => ProjectOptions]>([
  [Delivery.MANIFEST, "Terraform", () => ({})],
  [Delivery.MANIFEST, "OpenTofu", () => ({ tools: [openTofu()], program: "tofu" })],
  [Delivery.HELM, "Terraform", () => ({})],
])("%s with %s: adoption fails on leftovers, with the cure", async (delivery, _, options) => {
  const shop = await Shop.create("applications", options());
  const spec = { source: { ...source, targetRevision: "9.0.0" }, destination: { name: "in-cluster" } };
  await shop.project.cluster.apply(shop.plain(spec, { finalizers: [CASCADE, POST_DELETE] }));
  const { uid } = (await shop.live()).metadata;
  const props = { delivery, sources, externallyManaged: [ArgoField.TARGET_REVISION] };
  const build = shop.app({ ...props, adoptExisting: true });

  let failures = await shop.failAndRepair(build);
  if (delivery === Delivery.MANIFEST) {
    // The finalizer stops the import itself. The other fields fail the next run, once the new values are in place.
    failures += await shop.failAndRepair(build);
    expect((await shop.live()).spec.source.helm).toEqual({ values: "replicas: 1\n" });
  } else {
    expect(failures).toContain("pause automated sync");
  }
  await shop.project.deploy(build);

  expect(failures).toContain("still has a cascade finalizer from another manager");
  expect(failures).toContain("still has spec.source.helm.valuesObject from another manager");
  expect(failures).toContain("still has spec.destination.name from another manager");
  await shop.project.expectEmptyPlan();
  await shop.project.deploy(shop.app({ ...props, sources: [chart({ values: { replicas: 2 } })] }));
  const live = await shop.live();
  expect(live.metadata).toMatchObject({ uid, finalizers: [POST_DELETE] });
  expect(live.spec).toEqual({
    project: "default",
    destination: IN_CLUSTER,
    source: { ...CHART, targetRevision: "9.0.0", helm: { values: "replicas: 2\n" } },
  });
  await shop.project.expectEmptyPlan();
});

test("switching the delivery never deletes the Application, nor leaves a cascade finalizer unnoticed", async () => {
  const shop = await Shop.create();
  const props = { cascadeDelete: true, externallyManaged: [ArgoField.TARGET_REVISION] };
  await shop.project.deploy(shop.app({ ...props, delivery: Delivery.HELM }));
  await shop.edit("ci", ({ spec }) => (spec.source.targetRevision = "9.0.0"));
  const { uid } = (await shop.live()).metadata;
  const expectIntact = async (finalizers?: string[]) => {
    const { metadata, spec } = await shop.live();
    expect([metadata.uid, metadata.deletionTimestamp, metadata.finalizers]).toEqual([uid, undefined, finalizers]);
    expect(spec.source.targetRevision).toBe("9.0.0");
  };

  await shop.project.deploy(shop.app(props));
  expect(await shop.project.history("argo-app-shop")).toEqual([]);
  await expectIntact([CASCADE]);
  await shop.project.expectEmptyPlan();

  // Helm's field manager still holds the finalizer, so Terraform alone cannot drop it.
  expect(await shop.failAndRepair(shop.app({ ...props, cascadeDelete: false }))).toContain("still has a cascade");
  await expectIntact(undefined);

  await shop.project.deploy(shop.app({ ...props, delivery: Delivery.HELM }));
  await expectIntact([CASCADE]);
  await shop.project.expectEmptyPlan();
});
