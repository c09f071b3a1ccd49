import {
  crdRelease,
  established,
  heldBy,
  NAME,
  RETIRES_V1,
  SERVES_BOTH,
  SPEC,
  widget,
  withVersions,
} from "../../support/crd-templates";
import { object, version } from "../../support/crds";
import { partialsOf, renders, revision, testTemplates } from "../../support/templates";

const LIVE = established(SERVES_BOTH);
const DEPLOYED = revision("web", "apps");
const FAILED = revision("web", "apps", "failed", 2);
const RECORD = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "web-retired-versions", namespace: "apps" },
  data: { [NAME]: "v1" },
};
const write = (apiVersion: string, year = 2025, manager = "terraform-provider-helm_v3.1.1") => ({
  manager,
  apiVersion: `example.com/${apiVersion}`,
  time: `${year}-01-01T00:00:00Z`,
});
const held = (managedFields: object[], annotations = {}) =>
  widget({}, "v2", { ...heldBy("web", annotations), managedFields });
const recorded = (name: string) => ({
  "cdktf-safe-helm/fields": JSON.stringify({ apiVersion: { [`example.com/${name}`]: {} } }),
});
const retiring = (...cluster: object[]) => crdRelease(RETIRES_V1, [LIVE, ...cluster]);
const stops = renders(([crd]) => {
  expect(crd.spec).toEqual(RETIRES_V1.spec);
  expect(crd.metadata.annotations).not.toHaveProperty(["cdktf-safe-helm/still-served"]);
});
const goesOn = renders(([crd]) => {
  expect(crd.spec.versions.sort((a: any, b: any) => a.name.localeCompare(b.name))).toEqual(SERVES_BOTH.spec.versions);
  expect(crd.metadata.annotations["cdktf-safe-helm/still-served"]).toBe('{"v1":["apps/web"]}');
});
const ODD = { ...SPEC, description: "\u007f\u0085\u009f\uffff <no value>", maxProperties: 10000000 };
const ODD_VERSIONS = withVersions(RETIRES_V1.spec.versions[0], version("v2", ODD));

testTemplates(partialsOf("common", "crd-guard"), [
  ["a version with no objects stops being served", retiring(DEPLOYED), stops],
  ["so does one whose objects no release holds", retiring(widget({}, "v2", { managedFields: [write("v1")] })), stops],
  ["or whose release is gone", retiring(held([write("v1")])), stops],
  ["one that Helm wrote through goes on", retiring(DEPLOYED, held([write("v1")])), goesOn],
  ["until Helm writes through a later one", retiring(DEPLOYED, held([write("v2", 2026), write("v1")])), stops],
  ["in an upgrade that succeeds", retiring(DEPLOYED, FAILED, held([write("v2", 2026), write("v1")])), goesOn],
  [
    "which the newest revision says",
    retiring(revision("web", "apps", "failed", 10), revision("web", "apps", "deployed", 9), held([write("v2")])),
    goesOn,
  ],
  ["another manager's write says nothing", retiring(DEPLOYED, held([write("v1"), write("v2", 2026, "op")])), goesOn],
  ["an object may have moved to it without a write", retiring(DEPLOYED, held([write("v1beta2")])), goesOn],
  ["an object with no record of writes may use it", retiring(DEPLOYED, held([])), goesOn],
  ["a release whose chart retired it has moved", retiring(DEPLOYED, RECORD, held([write("v1")])), stops],
  ["unless its last upgrade failed", retiring(DEPLOYED, FAILED, RECORD, held([write("v1")])), goesOn],
  ["a set of objects says that it has moved", retiring(DEPLOYED, held([write("v1")], recorded("v2"))), stops],
  ["or that it has moved back", retiring(DEPLOYED, held([write("v2")], recorded("v1"))), goesOn],
  [
    "a version that is removed comes back",
    crdRelease(withVersions(version("v2", SPEC)), [LIVE, DEPLOYED, held([write("v1")])]),
    goesOn,
  ],
  [
    "a version that is emptied keeps its schema",
    crdRelease(withVersions(version("v1", object({}), { served: false, storage: false }), version("v2", SPEC)), [
      LIVE,
      DEPLOYED,
      held([write("v1")]),
    ]),
    goesOn,
  ],
  [
    "a version that is not served does not start to be",
    crdRelease(RETIRES_V1, [established(RETIRES_V1), DEPLOYED, held([write("v1")])]),
    stops,
  ],
  [
    "the rest of the CRD comes through unchanged",
    crdRelease(ODD_VERSIONS, [LIVE, DEPLOYED, held([write("v1")])]),
    renders(([crd], { output }) => {
      expect(crd.spec.versions).toEqual([SERVES_BOTH.spec.versions[0], version("v2", ODD)]);
      expect(output).not.toMatch(/[^\n -~]/);
    }),
  ],
]);
