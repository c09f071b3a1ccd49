import { asset } from "../../src/core/assets";
import { partialsOf, refuses, renders, revision, TemplateRow, testTemplates } from "../support/templates";

const revisions = (statuses: string) =>
  (statuses.match(/\S+/g) ?? []).map((status, index) => revision("web", "apps", status, index + 1));
const prints = (text: string) => renders((_, { output }) => expect(output.trim()).toBe(text));
const guard = (storage = "Secret") => asset("install-guard.yaml").toString().replace("STORAGE_KIND", storage);
const history = '{{ include "safe-helm.history" (dict "name" "web" "namespace" "apps" "storage" "Secret") }}';
const probe = { template: asset("probe/templates/NOTES.txt"), values: { release: "web", storage: "Secret" } };
const REFUSAL = "the release apps/web has been deployed before and is not in the Terraform state; set adoptExisting";

// The statuses of the revisions, whether the release exists, and whether it has been deployed.
const HISTORIES: [string, boolean, boolean][] = [
  ["", false, false],
  ["failed failed", true, false],
  ["pending-install", true, false],
  ["deployed", true, true],
  ["deployed failed", true, true],
  ["superseded failed", true, true],
  ["superseded uninstalling", true, true],
  ["superseded uninstalled", false, false],
  ["uninstalled deployed failed", true, true],
  [`${"superseded ".repeat(8)}uninstalled deployed`, true, true],
  [`${"superseded ".repeat(9)}uninstalled`, false, false],
];

testTemplates(partialsOf("common"), [
  ...HISTORIES.flatMap(([statuses, exists, deployed]): TemplateRow[] => {
    // The API server lists by name, which puts revision 10 before 2.
    const cluster = revisions(statuses).sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
    return [
      [`the history of [${statuses}]`, { template: history, cluster }, prints(exists ? statuses : "")],
      [`an install over [${statuses}]`, { template: guard(), cluster }, deployed ? refuses(REFUSAL) : prints("")],
      [`the probe of [${statuses}]`, { ...probe, cluster }, prints(deployed ? "deployed" : "never deployed")],
    ];
  }),
  [
    "other releases, namespaces and Secrets do not count",
    {
      template: history,
      cluster: [
        revision("other", "apps"),
        revision("web", "elsewhere"),
        { ...revision("web", "apps"), metadata: { name: "plain", namespace: "apps" } },
        { ...revision("web", "apps"), metadata: { name: "named", namespace: "apps", labels: { name: "web" } } },
      ],
    },
    prints(""),
  ],
  [
    "the guard finds a release that is kept in ConfigMaps",
    { template: guard("ConfigMap"), cluster: [{ ...revision("web", "apps"), kind: "ConfigMap" }] },
    refuses(REFUSAL),
  ],
  [
    "an upgrade looks nothing up",
    { template: guard(), release: { IsInstall: false, IsUpgrade: true }, cluster: revisions("deployed") },
    renders((_, { lookups }) => expect(lookups).toEqual([])),
  ],
]);
