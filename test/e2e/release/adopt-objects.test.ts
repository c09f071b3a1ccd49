import { SafeHelmReleaseProps } from "../../../src";
import { chartYaml, configMap } from "../../support/charts";
import { under } from "../../support/files";
import { Project } from "../../support/project";
import { web } from "../../support/release";
import { uidsOf } from "../../support/stacks";

const CHART = under("chart", {
  "Chart.yaml": chartYaml(),
  "templates/config.yaml": `{{ range .Values.names }}\n---\n${configMap({ from: "chart" }, "{{ . }}")}{{ end }}`,
  // The wrappers must leave these forms of include working.
  "templates/text.yaml": "# {{ .Release.Name }}",
  "charts/sub/Chart.yaml": chartYaml("sub"),
  "charts/sub/templates/text.yaml": "# sub",
  "templates/includes.yaml": `{{ include (print $.Template.BasePath "/text.yaml") (dict "Release" .Release) }}
{{ include "web/charts/sub/templates/text.yaml" . }}`,
  "templates/broken.yaml": `{{ if .Values.broken }}\napiVersion: v1\nkind: Service\nmetadata:\n  name: no-ports\n{{ end }}`,
});

test("adoptExisting takes over kubectl's objects, never another release's, and a failed atomic apply deletes none", async () => {
  const project = await Project.create(CHART);
  for (const name of ["mine", "later"]) {
    await project.kubectl("create", "configmap", name, "--from-literal=from=kubectl");
  }
  await project.helm("install", "other", `${project.folder}/chart`, "--set=names={theirs}");
  const before = await uidsOf(project, "configmaps");
  const adopting = (names: string[], props: Partial<SafeHelmReleaseProps> = {}, broken = false) =>
    web(project, { adoptExisting: true, atomic: true, values: { names, broken }, ...props });

  expect(await project.failToDeploy(adopting(["mine", "theirs"]))).toContain(
    `ConfigMap theirs belongs to the release ${project.namespace}/other, which would still delete it`,
  );
  for (let attempt = 0; attempt < 2; attempt++) {
    expect(await project.failToDeploy(adopting(["mine"], {}, true))).toContain("uninstalled due to atomic");
  }
  expect(await uidsOf(project, "configmaps")).toEqual(before);

  await project.deploy(adopting(["mine"]));
  expect(await project.failToDeploy(adopting(["mine", "later"]))).toContain(
    "remove atomic for the apply that takes it over",
  );
  await project.deploy(adopting(["mine", "later"], { atomic: false }));
  expect(await uidsOf(project, "configmaps")).toEqual(before);
  const [mine, later] = [await project.get("configmap", "mine"), await project.get("configmap", "later")];
  expect([mine.data, later.data, mine.metadata.annotations["helm.sh/resource-policy"]]).toEqual([
    { from: "chart" },
    { from: "chart" },
    undefined,
  ]);
  await project.expectEmptyPlan();
});
