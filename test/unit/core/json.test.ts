import { parseJson, stringifyJson } from "../../../src/core/json";

test("an integer past 2^53 keeps its digits", () => {
  expect(stringifyJson(parseJson('{"a":9007199254740993,"b":"x"}', "it"))).toBe('{"a":9007199254740993,"b":"x"}');
});
