import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parseJson, stringifyJson } from "../../../src/core/json";
import { declaredIn } from "../../../src/helm/release/declared";
import { parseRecord } from "../../../src/helm/release/record";
import { covers } from "../../../src/kube/compare/covers";
import { crdChanges } from "../../../src/kube/compare/crd-changes";
import { revertHandEdits } from "../../../src/kube/compare/hand-edits";
import { jsonPatch } from "../../../src/kube/compare/json-patch";
import { afterHelmPatch } from "../../../src/kube/compare/three-way-merge";
import { parseManifest } from "../../../src/kube/manifest";
import { nameOf } from "../../../src/kube/metadata";
import { version as crdVersion, widgetCrd } from "../../support/crds";

const object = (apiVersion: string, spec: any, managers: Record<string, object> = {}): any => ({
  apiVersion,
  kind: "Thing",
  metadata: {
    name: "a",
    managedFields: Object.entries(managers).map(([manager, fields]) => ({ manager, fieldsV1: { "f:spec": fields } })),
  },
  spec,
});
const HELM = "terraform-provider-helm_v3.1.1";

describe("Helm's patch", () => {
  const [old, next, live] = [
    { a: 1, b: 1, gone: 1 },
    { a: 1, b: 2 },
    { a: 9, b: 1, gone: 1, other: 1 },
  ];
  const specAfter = (apiVersion: string, threeWay: boolean) =>
    afterHelmPatch(object(apiVersion, old), object(apiVersion, next), object(apiVersion, live), threeWay).spec;

  test.each([
    ["apps/v1", false, 1],
    ["networking.k8s.io/v1", false, 1],
    ["gateway.networking.k8s.io/v1", false, 9],
    ["example.com/v1", false, 9],
    ["example.com/v1", true, 1],
  ])("of %s, adopting %s, leaves an edited field at %i", (apiVersion, threeWay, a) => {
    expect(specAfter(apiVersion, threeWay)).toEqual({ a, b: 2, other: 1 });
  });

  test("drops the defaults of a strategy whose type changes", () => {
    const current = object("apps/v1", { strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "25%" } } });
    const wanted = object("apps/v1", { strategy: { type: "Recreate" } });
    expect(afterHelmPatch(object("apps/v1", {}), wanted, current, false).spec).toEqual(wanted.spec);
  });
});

describe("undoing hand edits", () => {
  const undo = (declared: object, live: object, managers: Record<string, object>) => {
    const { object: result, removesAdditions } = revertHandEdits(object("v1", declared), object("v1", live, managers));
    return [result.spec, removesAdditions];
  };

  test.each([
    ["kubectl-edit", 1],
    ["some-script", 1],
    ["kube-controller-manager", 5],
    ["cert-manager-cainjector", 5],
  ])("a declared field that %s changed goes to %i", (manager, expected) => {
    expect(undo({ a: 1 }, { a: 5 }, { [manager]: { "f:a": {} } })).toEqual([{ a: expected }, false]);
  });

  test("an added item goes only if a person added it, and a removed one comes back in its place", () => {
    const item = (name: string) => ({ [`k:{"name":"${name}"}`]: { ".": {}, "f:name": {} } });
    const env = (...names: string[]) => ({ env: names.map((name) => ({ name })) });
    const managers = {
      [HELM]: { "f:env": item("b") },
      "kubectl-set": { "f:env": item("hand") },
      mesh: { "f:env": item("mesh") },
    };
    expect(undo(env("a", "b"), env("b", "hand", "mesh"), managers)).toEqual([env("a", "b", "mesh"), true]);
  });

  test.each([
    [{ limits: { cpu: "1000m", memory: "0.5Gi" } }, { limits: { cpu: "1", memory: "512Mi" } }, true],
    [{ limits: { cpu: 0.1 } }, { limits: { cpu: "100m" } }, true],
    [{ limits: { memory: "1G" } }, { limits: { memory: "1Gi" } }, false],
    [{ data: { version: "1.0" } }, { data: { version: "1" } }, false],
    [{ a: false, b: [], c: {}, d: null }, {}, true],
    [{ a: false }, { a: true }, false],
    [{ list: [{ a: 1 }] }, { list: [{ a: 1, defaulted: 2 }] }, true],
  ])("%j is stored as %j: %s", (declared, live, expected) => {
    expect(covers(declared as any, live as any)).toBe(expected);
  });

  test("an externally managed field of an Argo CD object is whatever the cluster has", () => {
    const app = (revision: string) => object("argoproj.io/v1alpha1", { project: "p", sources: [{ revision }] });
    const config = { objects: { app: app("main") }, argo: { externallyManaged: ["/spec/sources/0/revision"] } };
    const release = { chart: { metadata: { name: "safe-helm-objects" } }, config };
    expect(declaredIn(parseRecord(JSON.stringify(release)), app("old"), app("new")).spec).toEqual(app("new").spec);
  });

  test("a JSON patch turns any value into any other", () => {
    const { tree } = fc.letrec<{ tree: any }>((tie) => ({
      tree: fc.oneof(
        { maxDepth: 3 },
        fc.nat(2),
        fc.array(tie("tree"), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom("a", "b"), tie("tree"), { noNullPrototype: true }),
      ),
    }));
    const property = fc.property(tree, tree, (from, to) => {
      const root = JSON.parse(JSON.stringify({ from }));
      for (const { op, path, value } of jsonPatch(from, to, ["from"])) {
        const [parent, key] = [path.slice(0, -1).reduce((one, step) => one[step], root), path.at(-1)!];
        if (op !== "remove") parent[key] = value;
        else if (Array.isArray(parent)) parent.splice(Number(key), 1);
        else delete parent[key];
      }
      expect(root.from).toEqual(to);
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });
});

test("an integer past 2^53 keeps its digits", () => {
  expect(stringifyJson(parseJson('{"a":9007199254740993,"b":"x"}', "it"))).toBe('{"a":9007199254740993,"b":"x"}');
});

describe("a CRD's summary", () => {
  const lines = (before: any, after: any) =>
    crdChanges(before, after).map(({ change, breaking, version, path, detail }) =>
      [breaking && "!", change, version, path, detail].filter(Boolean).join(" "),
    );
  const crd = (field: object, spec: object = {}): any =>
    widgetCrd("example.com", {}, { versions: [crdVersion("v1", { properties: { f: field }, ...spec })] });
  const list = (properties: object) => ({ type: "array", items: { type: "object", properties } });

  test.each([
    [{ type: "string" }, { type: "integer" }, "! type changed v1 spec.f string -> integer"],
    [{ type: "integer" }, { type: "number" }, "type changed v1 spec.f integer -> number"],
    [list({ a: {} }), list({}), "! field removed v1 spec.f[].a"],
    [list({}), list({ a: { properties: { deep: {} } } }), "field added v1 spec.f[].a"],
    [{ enum: ["a", "b"] }, { enum: ["a"] }, '! enum narrowed v1 spec.f without ["b"]'],
    [{}, { enum: ["a"] }, '! enum narrowed v1 spec.f now only ["a"]'],
    [{ enum: ["a"] }, { enum: ["a", "b"] }, 'enum widened v1 spec.f with ["b"]'],
    [{ minimum: 1 }, { minimum: 2 }, "! bound narrowed v1 spec.f minimum 1 -> 2"],
    [{ maxItems: 1 }, { maxItems: 2 }, "bound widened v1 spec.f maxItems 1 -> 2"],
    [{}, { maxLength: 9 }, "! bound narrowed v1 spec.f maxLength none -> 9"],
    [{}, { pattern: "^a" }, '! validation changed v1 spec.f pattern none -> "^a"'],
    [{}, { "x-kubernetes-validations": [{ rule: "self > 0" }] }, '! rule added v1 spec.f "self > 0"'],
    [{ "x-kubernetes-preserve-unknown-fields": true }, {}, "! unknown fields dropped v1 spec.f"],
    [{ additionalProperties: { type: "string" } }, {}, "! field removed v1 spec.f.*"],
    [{ default: 1 }, { default: 2 }, "default changed v1 spec.f 1 -> 2"],
    [{ description: "a" }, { description: "b" }, "descriptions changed v1 1"],
  ])("from %j to %j", (before, after, expected) => {
    expect(lines(crd(before), crd(after))).toEqual([expected]);
  });

  test("a newly required field breaks objects unless it has a default", () => {
    expect(lines(crd({}), crd({}, { required: ["f"] }))).toEqual(["! newly required v1 spec.f"]);
    expect(lines(crd({ default: 1 }), crd({ default: 1 }, { required: ["f"] }))).toEqual(["newly required v1 spec.f"]);
  });

  test("versions and settings", () => {
    const after = crd({});
    after.spec.versions[0].name = "v2";
    after.spec.names.shortNames = ["w"];
    expect(lines(crd({}), after)).toEqual([
      "! version removed v1",
      "version added v2",
      'setting changed spec.names.shortNames now ["w"]',
    ]);
  });
});

describeWithData("real CRDs", () => {
  test("Istio's VirtualService from 1.20 to 1.22 gains a version and narrower bounds", () => {
    const [before, after] = ["1.20.0", "1.22.0"].map((tag) =>
      parseManifest(readData("istio", tag, "crd-all.gen.yaml").toString()).find((one) =>
        nameOf(one).startsWith("virtualservices."),
      ),
    );
    expect(crdChanges(after, after)).toEqual([]);
    expect(crdChanges(before, after)).toEqual(
      expect.arrayContaining([
        { change: "version added", breaking: false, version: "v1" },
        expect.objectContaining({ change: "bound narrowed", breaking: true, version: "v1beta1" }),
      ]),
    );
  });
});
