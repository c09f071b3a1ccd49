import { afterHelmPatch } from "../../../../src/kube/compare/three-way-merge";
import { object } from "../../../support/managed-object";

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
