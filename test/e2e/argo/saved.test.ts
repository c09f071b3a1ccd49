import { chart, installArgoCrds, Shop } from "../../support/argo";
import { variable } from "../../support/release";

beforeAll(() => installArgoCrds("Application"));

test("zero values are written only to undo an outside edit, and sensitive tokens stay out of plans", async () => {
  const shop = await Shop.create();
  const build = (password: string) =>
    shop.app((stack) => ({
      sources: [
        chart({ skipCrds: false, values: { password: variable(stack, "password", password, true).stringValue } }),
      ],
      syncPolicy: { automated: { prune: false, selfHeal: false } },
    }));
  const printed = [await shop.project.deploy(build("open-sesame-1"))];
  const { metadata, spec } = await shop.live();
  // This is how Argo CD would save it.
  expect([spec.syncPolicy, Object.keys(spec.source.helm)]).toEqual([{ automated: {} }, ["values"]]);

  await shop.edit("argocd-server", (live) => (live.spec.syncPolicy.automated.prune = true));
  printed.push(await shop.project.deploy(build("open-sesame-2")));

  const live = await shop.live();
  expect([live.metadata.uid, live.spec.syncPolicy]).toEqual([metadata.uid, { automated: { prune: false } }]);
  expect(live.spec.source.helm.values).toContain("open-sesame-2");
  expect(printed.join()).not.toContain("open-sesame");
  await shop.project.expectEmptyPlan();
});
