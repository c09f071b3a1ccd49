import fc from "fast-check";
import { jsonPatch } from "../../../../src/kube/compare/json-patch";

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
