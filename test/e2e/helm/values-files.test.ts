import fc from "fast-check";
import { normalize } from "../../../src/core/normalize";
import { formatYaml } from "../../../src/core/serialize";
import { newMap } from "../../../src/core/value";
import { parseValuesFile } from "../../../src/helm/values/files";
import { parseSetPath, setAt } from "../../../src/helm/values/set-path";
import { chartYaml } from "../../support/charts";
import { helmEvaluates } from "../../support/helm";
import { anyTree } from "../../unit/core/arbitraries";

const plain = (value: unknown) => JSON.parse(JSON.stringify(value));
const read = (text: string) => parseValuesFile(Buffer.from(text), "file");

/** Each text as Helm reads it, as the values.yaml of a subchart, so that one run reads them all. */
async function readByHelm(texts: string[]): Promise<unknown[]> {
  const files = texts.flatMap((text, index) => [
    [`charts/c${index}/Chart.yaml`, chartYaml(`c${index}`)],
    [`charts/c${index}/values.yaml`, text],
  ]);
  const values = await helmEvaluates(".Values", Object.fromEntries(files));
  return texts.map((_, index) => ({ ...values[`c${index}`], global: undefined }));
}

test("a file that ends in or after a block scalar is read as Helm reads it", async () => {
  const headers = ["|", "|-", "|+", ">", ">-", ">+", "|2", "&a !!str | # a+b"];
  const bodies = ["", "\n  abc", "\n  abc\n\n  def ", "\r\n  abc\r\n   def"];
  const ends = ["", "\n", "\n\n", "\n ", "\n  ", "\n    ", "\n\n  ", "\n# end", "\nb: 1", '\nb: "x\\n"'];
  const texts = headers.flatMap((header) => bodies.flatMap((body) => ends.map((end) => `a: ${header}${body}${end}`)));
  const expected = await readByHelm(texts);
  expect(texts.map((text) => [text, plain(read(text))])).toEqual(texts.map((text, index) => [text, expected[index]]));
  expect(await helmEvaluates(".Values", { given: "a: |\n  abc" }, "--values=given")).toEqual({ a: "abc" });
});

test("Helm reads back what the YAML writer writes, for seeded random trees", async () => {
  const trees = fc.sample(anyTree, { seed: 13, numRuns: 300 }).map((tree) => ({ list: [tree] }));
  const expected = await readByHelm(trees.map((tree) => formatYaml(normalize(tree, "tree"))));
  expect(expected).toEqual(plain(trees));
});

test("seeded random set paths name the place that --set does", async () => {
  const piece = fc.constantFrom(..."ab0é😀 -_/]{}*\"'#:", ..."\\.[,=]a".split("").map((one) => `\\${one}`));
  const index = fc.constantFrom("[0]", "[2]", "[01]");
  const text = (unit: fc.Arbitrary<string>, minLength: number) => fc.string({ unit, minLength, maxLength: 3 });
  const segment = fc.tuple(text(piece, 1), text(index, 0)).map((parts) => parts.join(""));
  const path = fc.array(segment, { minLength: 1, maxLength: 4 }).map((segments) => segments.join("."));
  const paths = fc.sample(path, { seed: 13, numRuns: 500 });

  const values = await helmEvaluates(".Values", {}, ...paths.map((one, at) => `--set-string=c${at}.${one}=x`));

  const here = (one: string) => plain(setAt(newMap(), parseSetPath(one, "set"), "x", "set"));
  expect(paths.map((one) => [one, here(one)])).toEqual(paths.map((one, at) => [one, values[`c${at}`]]));
});
