import { crdChanges } from "../../../../src/kube/compare/crd-changes";
import { parseManifest } from "../../../../src/kube/manifest";
import { nameOf } from "../../../../src/kube/metadata";
import { version as crdVersion, widgetCrd } from "../../../support/crds";
import { describeWithData, readData } from "../../../support/real-data";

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
