import { filledMaps } from "../../../src/kube/filled-maps";
import { canonicalQuantity, mapQuantities } from "../../../src/kube/quantity";

const object = (apiVersion: string, kind: string, rest: object): any => ({ apiVersion, kind, metadata: {}, ...rest });

// The end-to-end test of manifests has the API server confirm a seeded sample.
test.each([
  ["2000m", "2"],
  ["0.5", "500m"],
  [".5", "500m"],
  ["1000", "1k"],
  ["1024Mi", "1Gi"],
  ["1.5Gi", "1536Mi"],
  ["0.5Ki", "512"],
  ["1.953125Ki", "2k"],
  ["0.1Gi", "107374182400m"],
  ["12e7", "120e6"],
  ["1e-7", "1e-3"],
  ["0Gi", "0"],
  ["100u", "1m"],
  ["lots", "lots"],
])("%s is written as %s", (given, written) => expect(canonicalQuantity(given, true)).toBe(written));

test("only the quantities of built-in kinds are replaced", () => {
  const rest = (value: string) => ({
    spec: {
      volumes: [{ emptyDir: { sizeLimit: value } }],
      resources: { limits: { "a.io/gpu": value } },
      replicas: "1",
    },
  });
  expect(mapQuantities(object("v1", "Pod", rest("1")), () => "2").spec).toEqual(rest("2").spec);
  expect(mapQuantities(object("a.io/v1", "Pod", rest("1")), () => "2").spec).toEqual(rest("1").spec);
});

test.each([
  [
    "Pod",
    { containers: [{ resources: { limits: { a: 1 }, requests: { b: 1 } } }] },
    ["spec.containers.0.resources.requests"],
  ],
  [
    "Pod",
    { containers: [{ resources: { limits: { a: 1 }, requests: { a: 1 } } }, { resources: { limits: { a: 1 } } }] },
    [],
  ],
  ["Job", { manualSelector: true, template: { metadata: { labels: {} } } }, []],
  ["LimitRange", { limits: [{ type: "Container", max: { a: 1 }, default: { b: 1 } }] }, ["spec.limits.0.default"]],
])("the maps that the server fills in a %s", (kind, spec, paths) => {
  expect(filledMaps(object("v1", kind, { spec })).map((path) => path.join("."))).toEqual(paths);
});
