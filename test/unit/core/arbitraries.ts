import fc from "fast-check";

const PIECES = [
  ..."ab01 \n\t\r#:-?,[]{}&*!|>'\"%@`\\~=.é\u2028\ufeff\0😀",
  "e\u0301",
  "---",
  "...",
  "<<",
  ": ",
  "\n\n",
  "  ",
];
const WORDS = [
  "",
  "y",
  "No",
  "null",
  "007",
  "1e3",
  "1_0",
  "0x1F",
  ".5",
  ".inf",
  "12:30",
  "2001-01-01",
  "<<",
  "__proto__",
];

const anyText = fc.oneof(fc.constantFrom(...WORDS), fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 }));
const anyNumber = fc.oneof(fc.integer(), fc.double({ noNaN: true, min: -1e15, max: 1e15 })).map((one) => one || 0);

/** JSON whose text is made of what YAML gives a meaning to. */
export const anyTree = fc.letrec<{ tree: unknown }>((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(anyText, anyText, anyNumber, fc.constantFrom(true, false, null)),
    fc.array(tie("tree"), { maxLength: 4 }),
    fc.dictionary(anyText, tie("tree"), { maxKeys: 4, noNullPrototype: true }),
  ),
})).tree;
