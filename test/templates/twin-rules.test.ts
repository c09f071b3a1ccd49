import { assetFolder } from "../../src/core/assets";
import { carryOver } from "../../src/helm/release/carry-over";
import { isHeldBy } from "../../src/helm/release/ownership";
import { compareSchemas } from "../../src/kube/compare/schema-changes";
import { encodeStringData, toObject } from "../../src/kube/manifest";
import { partialsOf, renders, TemplateRow, testTemplates } from "../support/templates";

// Each rule here exists in a template and in TypeScript. Every row holds both to the same answer.

function both(
  name: string,
  template: string | Buffer,
  values: object,
  code: () => unknown,
  expected: unknown,
): TemplateRow {
  return [
    name,
    { template, values },
    renders(([found]) => expect([found.answer, code()]).toEqual([expected, expected])),
  ];
}

/** `written` is the outline of what the release last wrote. */
function merge(
  name: string,
  apiVersion: string,
  wanted: object,
  live: any,
  written: object,
  expected: any,
): TemplateRow {
  const annotations = { "cdktf-safe-helm/fields": JSON.stringify(written) };
  const want = toObject({ apiVersion, kind: "Thing", metadata: {}, ...wanted });
  const found = toObject({ apiVersion, kind: "Thing", ...live, metadata: { uid: "1", annotations, ...live.metadata } });
  const result = { apiVersion, kind: "Thing", ...expected, metadata: { annotations, ...expected.metadata } };
  const template = '{{ include "safe-helm.merge" .Values }}answer: {{ toJson .Values.want }}';
  return both(`merge: ${name}`, template, { want, live: found }, () => carryOver(want, found), result);
}

const CUSTOM = "example.com/v1";
const env = (...names: string[]) => ({ env: names.map((name) => ({ name })) });
const [recreate, rolling] = [{ type: "Recreate" }, { type: "RollingUpdate", rollingUpdate: { maxSurge: 1 } }];
const status = { status: { ready: true } };

const merges = [
  merge(
    "what is declared wins, what was goes, and the rest stays",
    CUSTOM,
    { a: 1 },
    { a: 2, b: 2, c: 2 },
    { a: {}, b: {} },
    { a: 1, c: 2 },
  ),
  merge("a declared null wins", CUSTOM, { a: null }, { a: { b: 1 } }, {}, { a: null }),
  merge(
    "others' keys outlive a dropped map of data",
    "v1",
    {},
    { data: { a: "1", b: "2" } },
    { data: { a: {} } },
    { data: { b: "2" } },
  ),
  merge("any other dropped map goes whole", CUSTOM, {}, { spec: { a: 1, b: 2 } }, { spec: { a: {} } }, {}),
  merge(
    "a named item keeps what was injected",
    CUSTOM,
    { hooks: [{ name: "a" }] },
    { hooks: [{ name: "b" }, { name: "a", ca: "x" }] },
    {},
    { hooks: [{ name: "a", ca: "x" }] },
  ),
  merge(
    "a repeated name is not merged",
    CUSTOM,
    { hooks: [{ name: "a" }] },
    { hooks: [{ name: "a", x: 1 }, { name: "a" }] },
    {},
    { hooks: [{ name: "a" }] },
  ),
  merge("a variable has one source", "apps/v1", env("a"), { env: [{ name: "a", value: "x" }] }, {}, env("a")),
  merge(
    "others' items follow, by name",
    "apps/v1",
    env("m"),
    env("z", "old", "b"),
    { env: { old: {} } },
    env("m", "b", "z"),
  ),
  merge(
    "a removed service account stays removed",
    "v1",
    {},
    { serviceAccount: "a", serviceAccountName: "a" },
    { serviceAccountName: {} },
    {},
  ),
  merge("a plain status stays", CUSTOM, {}, status, {}, status),
  merge(
    "a status subresource is left out",
    CUSTOM,
    {},
    { ...status, metadata: { managedFields: [{ subresource: "status" }] } },
    {},
    {},
  ),
  merge(
    "others' finalizers stay",
    CUSTOM,
    { metadata: { finalizers: ["a"] } },
    { metadata: { finalizers: ["old", "b", "a"] } },
    { metadata: { finalizers: { old: {} } } },
    { metadata: { finalizers: ["a", "b"] } },
  ),
  ...["v1", "apps/v1", "rbac.authorization.k8s.io/v1", "flowcontrol.apiserver.k8s.io/v1", "networking.k8s.io/v1"].map(
    (apiVersion) =>
      merge(
        `${apiVersion} is built in`,
        apiVersion,
        { strategy: recreate },
        { strategy: rolling },
        {},
        { strategy: recreate },
      ),
  ),
  ...[CUSTOM, "gateway.networking.k8s.io/v1", "snapshot.storage.k8s.io/v1", "cluster.x-k8s.io/v1"].map((apiVersion) =>
    merge(
      `${apiVersion} is not built in`,
      apiVersion,
      { strategy: recreate },
      { strategy: rolling },
      {},
      { strategy: { ...rolling, ...recreate } },
    ),
  ),
];

const secrets = [
  ["é", "é"],
  [1, "1"],
  [true, "true"],
  [{ a: ["<&>"] }, '{"a":["\\u003c\\u0026\\u003e"]}'],
].map(([value, text]: any[]): TemplateRow => {
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "a" },
    data: { b: "" },
    stringData: { a: value },
  };
  const data = { a: Buffer.from(text).toString("base64"), b: "" };
  return [
    `stringData: ${text}`,
    { template: assetFolder("objects").get("templates/objects.yaml")!, values: { owner: "prod", objects: { secret } } },
    renders(([found]) => expect([found.data, encodeStringData(secret).data]).toEqual([data, data])),
  ];
});

const holders = (
  [
    ["apps", "web", true],
    ["other", "web", false],
    ["apps", "other", false],
  ] as const
).map(([namespace, name, held]) => {
  const live = toObject({
    metadata: { annotations: { "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace } },
  });
  const template =
    'answer: {{ include "safe-helm.holds" (dict "release" .Release "live" .Values.live) | default false }}';
  return both(
    `holder: ${namespace}/${name}`,
    template,
    { live },
    () => isHeldBy(live, { namespace: "apps", name: "web" }),
    held,
  );
});

const [TEXT, INTEGER, EITHER] = [{ type: "string" }, { type: "integer" }, { "x-kubernetes-int-or-string": true }];
const OPEN = { "x-kubernetes-preserve-unknown-fields": true };
const EMBEDDED = { "x-kubernetes-embedded-resource": true };
const FLAT = { additionalProperties: true };
const map = (properties: object, rest: object = {}) => ({ type: "object", properties, ...rest });
const losses = (
  [
    [TEXT, INTEGER, true],
    [INTEGER, { type: "number" }, false],
    [INTEGER, EITHER, false],
    [EITHER, TEXT, true],
    [map({ a: TEXT }), map({}), true],
    [map({}), map({ a: TEXT }), false],
    [map({ a: TEXT }), map({}, OPEN), false],
    [map({}, OPEN), map({}), true],
    [map({}, OPEN), map({ a: TEXT }, OPEN), true],
    [map({ a: TEXT }), map({}, { additionalProperties: TEXT }), false],
    [map({ a: TEXT }), map({}, { additionalProperties: INTEGER }), true],
    [map({}, OPEN), map({}, FLAT), true],
    [map({}, OPEN), map({}, { ...OPEN, ...FLAT }), true],
    [map({}, FLAT), map({}, OPEN), false],
    [map({ a: TEXT }), map({}, FLAT), false],
    [map({ a: map({ b: TEXT }) }), map({}, FLAT), true],
    [map({ a: TEXT }, EMBEDDED), map({ a: TEXT }), true],
    [map({}, { ...OPEN, ...EMBEDDED }), map({}, OPEN), false],
    [map({}, OPEN), map({}, { ...OPEN, ...EMBEDDED }), true],
    [{ ...TEXT, nullable: true, default: "a" }, { ...TEXT, default: "a" }, true],
  ] as [any, any, boolean][]
).map(([old, next, atRisk]) => {
  const template = '{{ include "safe-helm.risks" .Values }}answer: {{ not (empty .Values.into) }}';
  const isBreaking = () => {
    const found: boolean[] = [];
    compareSchemas(old, next, (_, breaking) => void found.push(breaking));
    return found.includes(true);
  };
  const values = { old, new: next, into: {}, typed: true };
  return both(`schema: ${JSON.stringify([old, next])}`, template, values, isBreaking, atRisk);
});

testTemplates(partialsOf("common", "objects", "crd-guard"), [...merges, ...secrets, ...holders, ...losses]);
