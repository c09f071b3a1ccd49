import { parseFieldPath, showFieldPath } from "../../../src/kube/field-path";

test.each([
  ["spec.replicas", ["spec", "replicas"]],
  ['metadata.labels["a.io/b"]', ["metadata", "labels", "a.io/b"]],
  ["spec.containers[name=web].ports[0]", ["spec", "containers", { name: "web" }, "ports", 0]],
  ["webhooks[*].clientConfig", ["webhooks", {}, "clientConfig"]],
])("%s is read and shown", (text, path) => {
  expect(parseFieldPath(text)).toEqual(path);
  expect(showFieldPath(path)).toBe(text);
});

test.each(["", ".a", "a.", "a..b", "a[", "a[x]", "a.*", "a b", "a[0]b"])("%j is no path", (text) => {
  expect(parseFieldPath(text)).toBeUndefined();
});
