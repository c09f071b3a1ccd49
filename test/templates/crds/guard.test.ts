import { crdOf, crdRelease, established, heldBy, NAME, widget, withVersions } from "../../support/crd-templates";
import { INTEGER, object, STRING, version } from "../../support/crds";
import { partialsOf, refuses, renders, revision, TemplateRow, testTemplates } from "../../support/templates";

const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
const EMBEDDED = { "x-kubernetes-embedded-resource": true };
const FREE = { type: "object", ...PRESERVE };
const NULLABLE = { ...STRING, nullable: true };
const POD = { apiVersion: "v1", kind: "Pod", metadata: { name: "x" }, spec: { a: 1 } };
const list = (items: object) => ({ type: "array", items });
const map = (additionalProperties: unknown) => ({ type: "object", additionalProperties });
const dropped = (...paths: string[]) => paths.map((path) => `${path} would be dropped`);

/** The schema of a field `f` before and after, its value, and what the guard finds. */
const CHANGES: [string, object, object | undefined, unknown, string[]][] = [
  ["a field goes", STRING, undefined, "", dropped("f")],
  ["an unused field goes", STRING, undefined, undefined, []],
  ["a field goes that holds its default", { ...INTEGER, default: 10000000 }, undefined, 10000000, []],
  ["a field goes that holds another value", { ...INTEGER, default: 1 }, undefined, 0, dropped("f")],
  [
    "defaults within a default go",
    object({ a: { ...STRING, default: "a" } }, { default: {} }),
    undefined,
    { a: "a" },
    [],
  ],
  ["a field of list items goes", list(object({ a: STRING })), list(object({})), [{}, { a: "x" }], dropped("f[].a")],
  ["a field of map values goes", map(object({ a: STRING })), map(object({})), { k: { a: "x" } }, dropped("f.*.a")],
  ["unknown fields stop being kept", FREE, object({ a: STRING }), { a: "x", b: {} }, dropped("f.b")],
  ["fields become unknown and kept", object({ a: STRING }), FREE, { a: "x" }, []],
  ["kept fields become additionalProperties", FREE, map(true), { a: 1, b: { c: 1 } }, dropped("f.*.c")],
  ["additionalProperties joins kept fields", FREE, { ...FREE, ...map(true) }, { b: [{ c: 1 }] }, dropped("f.*[].c")],
  ["additionalProperties keeps what is flat", FREE, map(true), { a: 1, b: [[null]], c: {} }, []],
  [
    "a resource stops being embedded",
    object({ spec: FREE }, EMBEDDED),
    object({ spec: FREE }),
    POD,
    dropped("f.apiVersion", "f.kind", "f.metadata"),
  ],
  ["an embedded resource stays whole", { ...FREE, ...EMBEDDED }, object({ spec: FREE }, EMBEDDED), POD, []],
  ["a map becomes embedded", FREE, { ...FREE, ...EMBEDDED }, { ...POD, metadata: { a: 1 } }, dropped("f.metadata.a")],
  ["null gets a default", NULLABLE, { ...STRING, default: "x" }, null, ["f would change from null to its default"]],
  ["null stops being allowed", NULLABLE, STRING, null, dropped("f")],
  [
    "null stops being allowed in a list",
    list(NULLABLE),
    list(STRING),
    [null],
    ["f[] would change from null to string"],
  ],
  ["null is not in use", NULLABLE, STRING, "x", []],
  ["a type changes", INTEGER, STRING, 1, ["f would change from integer to string"]],
  ["a type widens", INTEGER, { "x-kubernetes-int-or-string": true }, 1, []],
  ["a type narrows to what is in use", { type: "number" }, INTEGER, 3, []],
  ["a type narrows further", { type: "number" }, INTEGER, 0.5, ["f would change from number to integer"]],
];

const changes = CHANGES.map(([name, before, after, f, findings]): TemplateRow => {
  const given = crdRelease(crdOf({ f: after }), [established(crdOf({ f: before })), widget({ f })]);
  const found = (error = "") => [...error.matchAll(/^- spec\.(.*), and is set in/gm)].map(([, text]) => text);
  return [name, given, findings.length > 0 ? ({ error }) => expect(found(error)).toEqual(findings) : renders()];
});

const [WIDE, NARROW] = [object({ size: INTEGER }), object({})];
const LIVE = established(crdOf({ size: INTEGER }));
const SIZED = widget({ size: 1 });
const MOVED = withVersions(version("v1", WIDE, { storage: false }), version("v2", NARROW));
const WEBHOOK = { conversion: { strategy: "Webhook" } };

testTemplates(partialsOf("common", "crd-guard"), [
  ...changes,
  [
    "a new CRD is written as it is",
    crdRelease(crdOf(), []),
    renders(([crd]) => expect(crd.spec).toEqual(crdOf().spec)),
  ],
  [
    "the message names the CRD, three objects and the waiver",
    crdRelease(crdOf(), [LIVE, ...[..."edcba"].map((name) => widget({ size: 1 }, "v1", { name }))]),
    refuses(
      `data-loss guard: the CRD ${NAME} was not changed, because\n- spec.size would be dropped, and is set in ` +
        `apps/a, apps/b, apps/c and 2 more. To accept that, add "${NAME}:spec.size" to allowDataLoss`,
    ),
  ],
  ["a waiver accepts a loss", crdRelease(crdOf(), [LIVE, SIZED], { allowDataLoss: [`${NAME}:spec.size`] }), renders()],
  [
    "no object is read where none can lose anything",
    crdRelease(crdOf({ size: INTEGER, more: STRING }), [LIVE, SIZED]),
    renders((_, { lookups }) => expect(lookups).toEqual([`apiextensions.k8s.io/v1 CustomResourceDefinition ${NAME}`])),
  ],
  ["a new storage version prunes", crdRelease(MOVED, [LIVE, SIZED]), refuses("spec.size would be dropped")],
  ["unless a webhook converts", crdRelease(crdOf({}, { ...MOVED.spec, ...WEBHOOK }), [LIVE, SIZED]), renders()],
  [
    "a CRD that never pruned starts to",
    crdRelease(crdOf({}, { preserveUnknownFields: false }), [
      established(crdOf({}, { preserveUnknownFields: true })),
      SIZED,
    ]),
    refuses("spec.size would be dropped"),
  ],
  [
    "a stored version goes",
    crdRelease(withVersions(version("v2", WIDE)), [LIVE]),
    refuses("stored version v1 would go"),
  ],
  ["the scope changes", crdRelease(crdOf({}, { scope: "Cluster" }), [LIVE]), refuses("from Namespaced to Cluster")],
  [
    "another stack's CRD is refused",
    crdRelease(crdOf(), [established(crdOf(), heldBy("x", { "cdktf-safe-helm/owner": "dev" })), revision("x", "apps")]),
    refuses('belongs to the stack "dev" (release apps/x), not to "prod"'),
  ],
  [
    "a CRD that another release would delete is refused",
    crdRelease(crdOf(), [established(crdOf(), heldBy("x")), revision("x", "apps")]),
    refuses("belongs to the release apps/x, which would still delete it"),
  ],
  ["a CRD whose release is gone is adopted", crdRelease(crdOf(), [established(crdOf(), heldBy("x"))]), renders()],
]);
