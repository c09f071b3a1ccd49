import { covers } from "../../../../src/kube/compare/covers";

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
