import { partialsOf, refuses, renders, revision, TemplateRow, testTemplates } from "../support/templates";

const KEEP = { "helm.sh/resource-policy": "keep" };
const OWNER = "cdktf-safe-helm/owner";
const heldBy = (name: string, namespace = "apps") => ({
  "meta.helm.sh/release-name": name,
  "meta.helm.sh/release-namespace": namespace,
});
const keptBy = (release: string) => ({ ...KEEP, "cdktf-safe-helm/kept-by": release });
const wroteKeep = (manager: string) => [
  { manager, fieldsV1: { "f:metadata": { "f:annotations": { "f:helm.sh/resource-policy": {} } } } },
];
const prints = (text: string) => renders((_, { output }) => expect(output).toBe(text));
const passes = prints("");

interface Given {
  annotations?: object;
  managedFields?: object[];
  adopt?: boolean;
  cluster?: object[];
  release?: object;
}

/** The check that the release apps/web, of the stack prod, makes of a live ConfigMap. */
function check(name: string, given: Given, expected: TemplateRow[2]): TemplateRow {
  const { annotations, managedFields, adopt = true, cluster = [revision("old", "apps")], release } = given;
  const live = { kind: "ConfigMap", metadata: { name: "a", annotations, managedFields } };
  const template = '{{ include "safe-helm.check-live" (dict "root" . "live" .Values.live) }}';
  return [name, { template, values: { live, adopt, owner: "prod", storage: "Secret" }, cluster, release }, expected];
}

const wouldDelete = refuses("ConfigMap a belongs to the release apps/old, which would still delete it; give it the");
const needsAdopt = refuses("ConfigMap a exists and cannot be imported into this release without adoptExisting");
const retry = { release: { IsInstall: false, IsUpgrade: true }, cluster: [revision("web", "apps", "failed")] };

testTemplates(partialsOf("common", "objects"), [
  [
    "keep records which release wrote it",
    {
      template:
        '{{ $a := dict "x" "y" }}{{ include "safe-helm.keep" (dict "root" . "annotations" $a) }}{{ toJson $a }}',
    },
    renders(([annotations]) => expect(annotations).toEqual({ x: "y", ...keptBy("apps/web") })),
  ],
  check("its own object needs no adoption", { annotations: heldBy("web"), adopt: false }, passes),
  check("an object of nobody's is adopted", {}, passes),
  check("but only when asked", { adopt: false }, needsAdopt),
  check("a namesake elsewhere is another release", { annotations: heldBy("web", "b"), adopt: false }, needsAdopt),
  check("another release's object", { annotations: heldBy("old") }, wouldDelete),
  check("of a release that is gone", { annotations: heldBy("old"), cluster: [] }, passes),
  check("or uninstalled", { annotations: heldBy("old"), cluster: [revision("old", "apps", "uninstalled")] }, passes),
  check(
    "or uninstalled and rolled back",
    {
      annotations: heldBy("old"),
      cluster: [revision("old", "apps", "uninstalled"), revision("old", "apps", "deployed", 2)],
    },
    wouldDelete,
  ),
  check("that its release keeps", { annotations: { ...heldBy("old"), ...keptBy("apps/old") } }, passes),
  check("that an earlier release kept", { annotations: { ...heldBy("old"), ...keptBy("apps/older") } }, wouldDelete),
  ...["Helm", "terraform-provider-helm_v3.1.1", "kubectl-annotate"].map((manager) =>
    check(
      `with keep written by ${manager}`,
      { annotations: { ...heldBy("old"), ...KEEP }, managedFields: wroteKeep(manager) },
      manager.startsWith("kubectl") ? wouldDelete : passes,
    ),
  ),
  check(
    "another stack's object, although it is kept",
    { annotations: { ...heldBy("old"), ...keptBy("apps/old"), [OWNER]: "test" } },
    refuses('ConfigMap a belongs to the stack "test" (release apps/old), not to "prod"; set removalPolicy to RETAIN'),
  ),
  check(
    "another stack's release of the same name",
    { annotations: { ...heldBy("web"), [OWNER]: "test" }, cluster: [revision("web", "apps")] },
    refuses('belongs to the stack "test" (release apps/web)'),
  ),
  check("what another stack has let go", { annotations: { ...heldBy("old"), [OWNER]: "test" }, cluster: [] }, passes),
  check(
    "the retry of an adoption that could not write the object",
    retry,
    refuses("kubectl delete secret --namespace apps --selector owner=helm,name=web and apply again"),
  ),
  check("the retry of one that could", { ...retry, annotations: { "cdktf-safe-helm/fields": "{}" } }, passes),
  check("an adoption by a later upgrade", { ...retry, cluster: [revision("web", "apps")] }, passes),
]);
