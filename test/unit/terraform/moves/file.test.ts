import { formatIdentities, parseIdentities } from "../../../../src/terraform/moves/file";
import { Identity } from "../../../../src/terraform/moves/identity";

const WEB: Identity = {
  stack: "prod",
  provider: "",
  kind: "release",
  namespace: "apps",
  name: "web",
  places: [{ address: "helm_release.a", left: true }, { address: "helm_release.b" }],
};
const HEADER = formatIdentities([]);
// Users have committed lines of this form, so never edit it.
const LINE =
  '{"stack":"prod","kind":"release","namespace":"apps","name":"web","places":[{"address":"helm_release.a","left":true},{"address":"helm_release.b"}]}';

test("the format", () => {
  expect(formatIdentities([WEB])).toBe(`${HEADER}${LINE}\n`);
  expect(JSON.parse(HEADER).formatVersion).toBe(1);
});

test.each([
  ["as written", `${HEADER}${LINE}\n`],
  ["with CRLF and blank lines", `${HEADER}\n${LINE}  \n\n`.replaceAll("\n", "\r\n")],
  ["twice over", `${HEADER}${LINE}\n${HEADER}${LINE}`],
])("a file %s", (_, text) => expect(formatIdentities(parseIdentities(text, "file"))).toBe(`${HEADER}${LINE}\n`));

test("both sides of a conflict count, and so does its base", () => {
  const side = (id: string) => LINE.replace("helm_release.b", `helm_release.${id}`);
  const text = [
    "<<<<<<< HEAD",
    side("ours"),
    "||||||| base",
    side("base"),
    "=======",
    side("theirs"),
    ">>>>>>> topic",
  ].join("\n");
  const [{ places }, ...others] = parseIdentities(text, "file");
  expect([places.map(({ address }) => address!.split(".")[1]), others]).toEqual([["a", "ours", "base", "theirs"], []]);
});

test.each([
  [LINE.slice(0, 40), "file line 2 is not one JSON object; restore the file from version control"],
  [Buffer.from(LINE, "utf16le").toString(), "file line 2 is not UTF-8"],
  ['{"formatVersion":2}', "has formatVersion 2, which is newer than this library; upgrade cdktf-safe-helm"],
  ["[]", "file line 2 is not an identity"],
  [LINE.replace("helm_release.b", "b"), "file line 2 is not an identity"],
])("a damaged line is refused: %#", (line, message) => {
  expect(() => parseIdentities(HEADER + line, "file")).toThrow(message);
});
