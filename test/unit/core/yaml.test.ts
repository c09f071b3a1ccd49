import fc from "fast-check";
import { anyTree } from "./arbitraries";
import { normalize } from "../../../src/core/normalize";
import { formatJson, formatYaml } from "../../../src/core/serialize";
import { parseYaml } from "../../../src/core/yaml";
import { parseValuesFile } from "../../../src/helm/values/files";

test("seeded random trees come back from the YAML and JSON writers", () => {
  const roundTrip = fc.property(anyTree, (tree) => {
    const value = normalize({ tree }, "tree");
    for (const text of [formatYaml(value), formatJson(value)]) {
      expect(formatJson(parseValuesFile(Buffer.from(text), "file"))).toBe(formatJson(value));
    }
  });
  fc.assert(roundTrip, { seed: 13, numRuns: 1000 });
});

test("a block scalar at the very end gains a line break in a manifest, as in kubectl, and none in values", () => {
  expect(parseYaml("a: |\n  abc", "file")).toEqual([{ a: "abc\n" }]);
  expect(parseValuesFile(Buffer.from("a: |\n  abc"), "file")).toEqual({ a: "abc" });
});

test.each([
  "a: {{hush}}",
  "a: {{ .Values.hush }}",
  "a:\t{{ hush | quote }} # why",
  "a: [b, {{hush}}]",
  "a: {b: 1, {hush}: 2}",
  "a: {b: 1, [hush]}",
  "{{hush}}: 1",
  "[hush, b]: 1",
  "? [hush]\n: 1",
  "*map : hush",
])("%j has a collection as a key", (text) => {
  expect(() => parseYaml(`first: &map {}\n${text}\nlast: 1`, "file")).toThrow(
    new Error("file has a map or a list as a key at line 2, as an unquoted {{ }} makes; put the value in quotes"),
  );
});

test.each([
  ['a: "{{b}}"', { a: "{{b}}" }],
  ["a: x{{b}}", { a: "x{{b}}" }],
  ['{"a":{"b":[]},"c" : [{}]}', { a: { b: [] }, c: [{}] }],
  ["{a : # why\n  [1], b}", { a: [1], b: null }],
  ["a:\n  {b: 1}\n:c:\n  - [d]\n", { a: { b: 1 }, ":c": [["d"]] }],
  ["? a\n# why\n: - b\n", { a: ["b"] }],
  ["a: &x\n  b: 1\nc:\n  *x\nd: !!map\n  e: {}", { a: { b: 1 }, c: { b: 1 }, d: { e: {} } }],
  ["- &x a: [1]\n  b: {}\n- !!str c: {}", [{ a: [1], b: {} }, { c: {} }]],
  ["a: {b: 1}\na: {c: 1}", { a: { c: 1 } }],
  ["'[object Object]': {}", { "[object Object]": {} }],
])("%j has none", (text, value) => expect(parseYaml(text, "file")).toEqual([value]));

test("an alias inside its own anchor is refused", () => {
  expect(() => parseYaml("a: &a [*a]", "file")).toThrow("file has an alias inside its own anchor; remove the cycle");
});

test.each([
  ["# a\na:\u00a01\nb:\n  c: 2", "type a space in place of the no-break space at line 2"],
  ["```yaml\na: 1\n```", "remove the Markdown fence at line 1"],
  ['// exported\n{"a": 1}', "write # in place of // for the comment at line 1"],
  ["a: b\u00a0c\n d: 1", "correct that line"],
])("the error for %j says: %s", (text, fix) => expect(() => parseYaml(text, "file")).toThrow(`; ${fix}`));
