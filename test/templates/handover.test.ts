import { asset } from "../../src/core/assets";
import { partialsOf, refuses, renders, revision, TemplateCase, testTemplates } from "../support/templates";

const held = (release: string, more = {}) => ({
  "meta.helm.sh/release-name": release,
  "meta.helm.sh/release-namespace": "apps",
  ...more,
});
const config = (name: string, annotations: object = held("obj-a"), more = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "apps", annotations, ...more },
  data: { secret: "text" },
});
const entry = (name: string, more = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  namespace: "apps",
  name,
  ifHeld: true,
  ...more,
});
const marker = (owner = "prod") => config("obj-a", held("obj-a", { "cdktf-safe-helm/owner": owner }));
const RECORDS = [
  revision("obj-a", "apps", "superseded", 9),
  revision("obj-a", "apps", "deployed", 10),
  revision("other", "apps"),
];

function handover(objects: object[], cluster: object[], retire = false): TemplateCase {
  const releases = [{ namespace: "apps", name: "obj-a", owners: ["prod"], objects }];
  const values = { storage: "Secret", successor: retire ? "sweep" : "obj-a", retire, releases };
  return { template: asset("handover/templates/records.yaml"), values, cluster };
}

/** The record that the hooks write, and the names of what they delete. */
function outcome(objects: any[]) {
  const written = objects.find(({ data }) => data);
  const record = written && JSON.parse(atob(atob(written.data.release)));
  return {
    record: written && `${written.metadata.name}: ${record.manifest.match(/(?<="name":")[^"]+/g)}`,
    deleted: objects
      .filter((one) => one !== written)
      .map(({ metadata }) => metadata.name.replace("sh.helm.release.v1.", "")),
    manifest: record?.manifest,
  };
}

describe("the records of a handover", () =>
  testTemplates(partialsOf("common"), [
    [
      "list only what the release holds, and nothing of its content",
      handover(
        [
          entry("own"),
          entry("theirs"),
          entry("absent"),
          entry("incoming", { ifHeld: false }),
          entry("x", { kind: "Unserved" }),
        ],
        [
          ...RECORDS,
          marker(),
          config("own"),
          config("given"),
          config("theirs", held("other")),
          config("incoming", held("other")),
        ],
      ),
      renders((objects) =>
        expect(outcome(objects)).toEqual({
          record: "sh.helm.release.v1.obj-a.v11: own,incoming,obj-a",
          deleted: ["obj-a.v9", "obj-a.v10"],
          manifest: expect.not.stringContaining("secret"),
        }),
      ),
    ],
    [
      "go to a sweeper when the release is retired",
      handover([entry("dropped")], [...RECORDS, marker(), config("dropped")], true),
      renders((objects) =>
        expect(outcome(objects)).toMatchObject({
          record: "sh.helm.release.v1.sweep.v1: dropped",
          deleted: ["obj-a.v9", "obj-a.v10", "obj-a"],
        }),
      ),
    ],
    [
      "spare a cluster-wide object that only seemed to change its namespace",
      handover(
        [entry("wide", { namespace: "", ifNamespaced: true })],
        [...RECORDS, config("wide", held("obj-a"), { namespace: undefined })],
        true,
      ),
      renders((objects) => expect(outcome(objects).record).toBeUndefined()),
    ],
    [
      "are not written for a release that does not exist",
      handover([entry("own")], [config("own")]),
      renders((objects) => expect(objects).toEqual([])),
    ],
    [
      "are left alone in another stack's release",
      handover([], [...RECORDS, marker("other")], true),
      renders((objects) => expect(objects).toEqual([])),
    ],
  ]));

function chartObject(settings: object, cluster: object[], release = {}): TemplateCase {
  const all = { checks: true, takes: {}, owner: "prod", storage: "Secret", ...settings };
  return {
    template: `{{ define "safe-helm.ownership-settings" }}${JSON.stringify(all)} {{ end }}{{ include "safe-helm.each-crd" (dict "root" . "text" .Values.text "handlers" "safe-helm.own") }}`,
    values: { text: JSON.stringify({ apiVersion: "v1", kind: "List", items: [config("a", {}), config("new", {})] }) },
    cluster,
    release,
  };
}
const policies = (...expected: unknown[]) =>
  renders((objects) =>
    expect(
      objects.flatMap((one) => one.items ?? one).map(({ metadata }) => metadata.annotations["helm.sh/resource-policy"]),
    ).toEqual(expected),
  );
const UPGRADE = { IsInstall: false, IsUpgrade: true };

describe("an existing object of a user's chart", () =>
  testTemplates(partialsOf("common", "ownership", "crd-wrapper"), [
    ["is adopted", chartObject({ adopt: true }, [config("a", {})]), policies(undefined, undefined)],
    [
      "is kept by an atomic install",
      chartObject({ adopt: true, atomic: true }, [config("a", {})]),
      policies("keep", undefined),
    ],
    [
      "is kept by a second atomic install",
      chartObject({ adopt: true, atomic: true }, [config("a", held("web"))]),
      policies("keep", undefined),
    ],
    [
      "is refused by an atomic upgrade",
      chartObject({ adopt: true, atomic: true }, [config("a", {})], UPGRADE),
      refuses("remove atomic"),
    ],
    ["is refused where only a CRD has moved in", chartObject({}, [config("a", {})]), refuses("without adoptExisting")],
    [
      "is refused while another release would delete it",
      chartObject({ adopt: true }, [config("a"), ...RECORDS]),
      refuses("would still delete it"),
    ],
    [
      "is adopted from a release that is gone",
      chartObject({ adopt: true }, [config("a")]),
      policies(undefined, undefined),
    ],
  ]));
