import { Fn } from "cdktf";
import { ArgoApplicationProps, ArgoField, ArgoSource, Delivery } from "../../../src";
import { CASCADE, chart, installArgoCrds, POST_DELETE, Shop } from "../../support/argo";
import { eventually } from "../../support/wait";

beforeAll(() => installArgoCrds("Application"));

const deliveries = [Delivery.MANIFEST, Delivery.HELM];
const git = (images: string[]) =>
  ArgoSource.fromGit({
    repoUrl: "https://git.example.com/a",
    path: "web",
    targetRevision: "v1",
    kustomize: { images },
  });

test.each(deliveries)("%s: what the controllers write is no diff, and the user's edits apply", async (delivery) => {
  const shop = await Shop.create();
  const props = { delivery, cascadeDelete: true, labels: { team: "a", old: "x" }, annotations: { note: "one" } };
  await shop.project.deploy(shop.app(props));
  await shop.reconcile("Healthy", (live) => {
    live.operation = { sync: { revision: "1.0.0" } };
    live.metadata.finalizers.push(POST_DELETE);
    live.metadata.annotations["argocd.argoproj.io/refresh"] = "normal";
    live.spec.source.helm = { parameters: [{ name: "image.tag", value: "2" }] };
  });
  await shop.project.expectEmptyPlan();

  const sources = [chart({ values: { replicas: 2 } })];
  shop.project.synth(shop.app({ delivery, sources, labels: { team: "b" }, annotations: { note: "two" } }));
  await shop.project.terraform.run("plan", "-out=saved");
  await shop.edit("argocd-notifications", ({ metadata }) => {
    delete metadata.annotations["argocd.argoproj.io/refresh"];
    metadata.annotations.notified = "yes";
  });
  await shop.project.terraform.apply("saved");

  const { metadata, spec, status, operation } = await shop.live();
  expect(metadata).toMatchObject({ labels: { team: "b" }, annotations: { note: "two", notified: "yes" } });
  expect(metadata.labels).not.toHaveProperty("old");
  expect(metadata.annotations).not.toHaveProperty(["argocd.argoproj.io/refresh"]);
  expect(metadata).not.toHaveProperty("generateName");
  expect(metadata.finalizers).toEqual([POST_DELETE]);
  expect(spec.source.helm).toEqual({ values: "replicas: 2\n", parameters: [{ name: "image.tag", value: "2" }] });
  expect([status.health.status, operation.sync.revision]).toEqual(["Healthy", "1.0.0"]);
  await shop.project.expectEmptyPlan();
});

test.each(deliveries)("%s: externally managed fields survive, and other edits are put back", async (delivery) => {
  const shop = await Shop.create();
  const build = (replicas: number, tag: string) =>
    shop.app({
      delivery,
      sources: [chart({ values: { replicas }, parameters: { tag } }), git([`web:${tag}`])],
      syncPolicy: { automated: { enabled: true, prune: true } },
      revisionHistoryLimit: 3,
      externallyManaged: [
        ArgoField.TARGET_REVISION,
        ArgoField.HELM_PARAMETERS,
        ArgoField.KUSTOMIZE_IMAGES,
        ArgoField.AUTOMATED_SYNC,
        ArgoField.fromPath("spec.revisionHistoryLimit"),
      ],
    });
  await shop.project.deploy(build(1, "1"));
  await shop.edit("argocd-image-updater", ({ spec }) => {
    spec.sources[0].helm.parameters = [{ name: "other", value: "x" }, ...spec.sources[0].helm.parameters];
    spec.sources[1].kustomize.images = ["web:9"];
    spec.sources[1].targetRevision = "v9";
    spec.syncPolicy.automated = { enabled: false };
    spec.revisionHistoryLimit = 9;
  });
  const expected = (await shop.live()).spec;
  await shop.project.expectEmptyPlan();

  await shop.edit("kubectl-edit", ({ spec }) => (spec.destination.namespace = spec.sources[1].path = "wrong"));
  const { code, output } = await shop.project.terraform.attempt("plan", "-detailed-exitcode");
  expect([code, /"wrong" -> "shop"/.test(output)]).toEqual(delivery === Delivery.MANIFEST ? [2, true] : [0, false]);
  await shop.project.deploy(build(2, "2"));

  expected.sources[0].helm.values = "replicas: 2\n";
  expect((await shop.live()).spec).toEqual(expected);
  await shop.project.expectEmptyPlan();
});

test("HELM: an outside value stays with its source, and a field that its owner removed stays away", async () => {
  const shop = await Shop.create();
  const props = {
    delivery: Delivery.HELM,
    syncPolicy: { automated: {} },
    externallyManaged: [ArgoField.TARGET_REVISION, ArgoField.AUTOMATED_SYNC],
  };
  await shop.project.deploy(shop.app({ ...props, sources: [chart(), git([])] }));
  await shop.edit("argocd-server", ({ spec }) => ((spec.sources[1].targetRevision = "v9"), delete spec.syncPolicy));

  await shop.project.deploy(shop.app({ ...props, sources: [git([])] }));

  const { spec } = await shop.live();
  expect(spec.source).toEqual({ repoURL: "https://git.example.com/a", path: "web", targetRevision: "v9" });
  expect([spec.sources, spec.syncPolicy]).toEqual([undefined, undefined]);

  await shop.project.kubectl("delete", "application", "shop");
  await shop.project.deploy(shop.app({ ...props, sources: [git([])], redeployKey: "again" }));
  expect((await shop.live()).spec).toMatchObject({ source: { targetRevision: "v1" }, syncPolicy: { automated: {} } });
  await shop.project.expectEmptyPlan();
});

test("MANIFEST: the provider writes back a deleted `automated`, which synth warns of", async () => {
  const shop = await Shop.create();
  const props = { syncPolicy: { automated: { prune: true } }, externallyManaged: [ArgoField.AUTOMATED_SYNC] };
  await shop.project.deploy(shop.app(props));
  await shop.edit("argocd-server", ({ spec }) => delete spec.syncPolicy);

  const { warnings } = shop.project.synth(shop.app({ ...props, sources: [chart(), git([])] }));
  await shop.project.terraform.apply();

  const { spec } = await shop.live();
  expect(warnings).toEqual([expect.stringContaining("set automated.enabled and pause with that")]);
  expect([spec.syncPolicy, spec.source, spec.sources.length]).toEqual([{ automated: {} }, undefined, 2]);
  await shop.project.expectEmptyPlan();
});

test("wait lasts until the new sources are Synced and Healthy, and fails after the timeout", async () => {
  const shop = await Shop.create();
  const build = (replicas: number, props: Partial<ArgoApplicationProps> = {}) =>
    shop.app({
      wait: true,
      cascadeDelete: true,
      timeout: 120,
      sources: [chart({ values: { replicas, text: "(a+b)* ${x}" }, parameters: { token: Fn.upper("[a+b]") } })],
      ...props,
    });
  const created = shop.project.deploy(build(1));
  await eventually(() => shop.live());
  await shop.reconcile();
  await created;

  const updated = shop.project.deploy(build(2));
  await eventually(async () => (await shop.live()).spec.source.helm.values.includes("replicas: 2"));
  await shop.reconcile("Healthy", (live) => {
    live.operation = { sync: { revision: "1.0.0" } };
    live.metadata.finalizers = [CASCADE, POST_DELETE];
    live.metadata.annotations = { notified: "yes" };
  });
  await updated;
  await shop.project.expectEmptyPlan();

  // The status still says Synced and Healthy, but of the values before.
  expect(await shop.project.failToDeploy(build(3, { timeout: 1 }))).toContain(
    "Application shop: status.sync.comparedTo.source.helm.values has another value",
  );
  await shop.reconcile("Degraded", (live) => delete live.operation);
  expect(await shop.project.failToDeploy(build(3, { timeout: 2 }))).toContain(
    'Application shop: status.health.status is "Degraded", not "Healthy"',
  );
  await shop.reconcile();
  await shop.project.deploy(build(3));
  await shop.project.expectEmptyPlan();
});
