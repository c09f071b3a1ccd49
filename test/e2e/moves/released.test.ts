import { chmodSync } from "node:fs";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { TerraformStack } from "cdktf";
import * as current from "../../../src";
import { chartYaml, configMap } from "../../support/charts";
import { widgetCrd, yaml } from "../../support/crds";
import { under } from "../../support/files";
import { Platform } from "../../support/refactors";
import { released } from "../../support/released";

test("a program and a state from the released library plan nothing, and its constructs can then move", async () => {
  const platform = await Platform.create();
  const { project, stacks } = platform;
  platform.parts["set-a"].delivery = current.Delivery.MANIFEST;
  platform.parts.project.delivery = current.Delivery.HELM;
  project.write(
    under("extra", {
      "Chart.yaml": chartYaml(),
      "templates/config.yaml": configMap({ a: "b" }),
      "templates/crd.yaml": `{{ if .Values.crd }}\n${yaml(widgetCrd(platform.group, {}, {}, "gizmos"))}{{ end }}`,
    }),
  );
  project.write({ "tag.sh": "#!/bin/sh\ncat\n" });
  chmodSync(`${project.folder}/tag.sh`, 0o755);
  const builds = (lib: typeof current) => ({
    one: (stack: TerraformStack) => {
      platform.builds(lib).one(stack);
      new NullProvider(stack, "null");
      const props = (name: string) => ({
        name,
        namespace: project.namespace,
        chart: lib.ChartSource.fromDirectory("extra"),
      });
      new lib.SafeHelmRelease(stack, "adopting", { ...props("adopting"), adoptExisting: true, atomic: true });
      new lib.SafeHelmRelease(stack, "patched", {
        ...props("patched"),
        contentChangePolicy: lib.ContentChangePolicy.REINSTALL,
        sensitiveValues: { password: "secret" },
        postRenderers: [
          lib.PostRenderer.fromExecutable("tag.sh"),
          lib.PostRenderer.fromPatches([{ target: { kind: "ConfigMap" }, patch: { data: { c: "d" } } }]),
        ],
      });
      const inRelease = { templatedCrds: lib.TemplatedCrds.IN_RELEASE, values: { crd: true } };
      new lib.CrdAwareRelease(stack, "in-release", { ...props("in-release"), ...inRelease });
    },
  });
  // A manifest needs its CRD at plan time, so the set that has the Widget is a release.
  platform.holders.set("widget", "set-b");
  await stacks.deploy(builds(released()));
  const uids = await platform.uids();

  // The first synth writes the identities, and the second reads them.
  for (let synths = 0; synths < 2; synths++) {
    expect(stacks.synth(builds(current))).toEqual([]);
    await stacks.expectEmptyPlans();
  }

  for (const [name, part] of Object.entries(platform.parts)) part.path = ["moved", name];
  platform.holders.set("config-2", "set-a");
  await stacks.deploy(builds(current));
  expect(await platform.uids()).toEqual(uids);
  await stacks.expectEmptyPlans();
});
