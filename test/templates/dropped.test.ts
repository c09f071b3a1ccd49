import { asset } from "../../src/core/assets";
import { partialsOf, renders, revision, TemplateRow, testTemplates } from "../support/templates";

const HELD = { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "apps" };
const entry = { apiVersion: "v1", kind: "ConfigMap", namespace: "apps", name: "a" };
const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", namespace: "apps", name: "a" };
const objectOf = ({ apiVersion, kind, namespace, name }: typeof entry, metadata: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace, annotations: HELD, ...metadata },
});

interface Given {
  /** What the marker has recorded. */
  declared?: object[];
  dropped?: object[];
  objects?: object[];
  live?: object[];
  status?: string;
}

function given(file: string, { declared = [], dropped = [], objects = [], live = [objectOf(entry)], status }: Given) {
  const data = { declared: JSON.stringify(declared), dropped: JSON.stringify(dropped) };
  return {
    template: asset(`objects/templates/${file}`),
    values: { marker: true, owner: "prod", storage: "Secret", objects: { ...objects } },
    cluster: [{ ...objectOf({ ...entry, name: "web" }), data }, revision("web", "apps", status), ...live],
  };
}

function notes(name: string, state: Given, expected?: object): TemplateRow {
  const empty = { dropped: [entry], deleting: [], leftBehind: [] };
  return [
    name,
    given("NOTES.txt", state),
    renders(([all]) => expect(all).toEqual(expected && { ...empty, ...expected })),
  ];
}

const left = (metadata: object) => ({ declared: [entry], live: [objectOf(entry, metadata)] });
const partials = Object.entries(partialsOf("common", "objects")).map(([path, text]) => [
  path,
  // `helm template` knows API versions without their kinds, so the version alone is asked for.
  text.toString().replace('(print .apiVersion "/" .kind)', ".apiVersion"),
]);

testTemplates(Object.fromEntries(partials), [
  notes("an object that leaves must go", left({}), { deleting: [entry] }),
  notes("one with finalizers may take its time", left({ finalizers: ["x"] }), {}),
  notes("one that is kept stays", left({ annotations: { ...HELD, "helm.sh/resource-policy": "keep" } })),
  notes(
    "one that another release has taken stays",
    left({ annotations: { ...HELD, "meta.helm.sh/release-name": "b" } }),
  ),
  notes("one that is being deleted is done", left({ deletionTimestamp: "2025-01-01T00:00:00Z" })),
  notes("one that is gone is forgotten", { dropped: [entry], live: [] }),
  notes("one that has stayed is left behind", { dropped: [entry] }, { leftBehind: [entry] }),
  notes("unless the upgrade failed", { dropped: [entry], status: "failed" }, { deleting: [entry] }),
  notes("or it is declared again", { dropped: [entry], objects: [objectOf(entry, { namespace: undefined })] }),
  notes(
    "another namespace is another object",
    { ...left({}), objects: [objectOf({ ...entry, namespace: "b" })] },
    { deleting: [entry] },
  ),
  notes("another API version is not", { ...left({}), objects: [objectOf({ ...entry, apiVersion: "v2" })] }),
  notes("nor is the namespace of a cluster-wide object", {
    declared: [role],
    objects: [objectOf({ ...role, namespace: "b" })],
    live: [objectOf(role, { namespace: undefined })],
  }),
  notes("a kind that is not served is not looked up", {
    declared: [{ ...entry, apiVersion: "gone.io/v1" }],
    live: [objectOf({ ...entry, apiVersion: "gone.io/v1" })],
  }),
  [
    "the marker records both lists",
    given("marker.yaml", { declared: [entry], objects: [objectOf({ ...entry, name: "b" })] }),
    renders(([{ data }]) => {
      expect([JSON.parse(data.declared), JSON.parse(data.dropped)]).toEqual([[{ ...entry, name: "b" }], [entry]]);
    }),
  ],
]);
