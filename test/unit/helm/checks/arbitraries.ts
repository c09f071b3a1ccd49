import fc from "fast-check";

const key = fc.constantFrom("a", "b", "ab");
const scalar = fc.constantFrom<unknown>(null, true, false, 0, 1, 3, -1, 0.3, 1.5, 1e7, "", "a", "ab", "A1", "😀", "2");
const small = fc.integer({ min: 0, max: 2 });
const limit = fc.constantFrom(0, 1, 1.5, 3);
const type = fc.constantFrom("null", "boolean", "integer", "number", "string", "array", "object");
const plain = { noNullPrototype: true };

/** Few keys and scalars, so that values and rules often meet. */
export const anyValue: fc.Arbitrary<unknown> = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(key, tie("value"), { ...plain, maxKeys: 3 }),
  ),
})).value;

/** The keywords of a draft, with rules inside them made by `rule`. */
function keywords(draft: number, rule: fc.Arbitrary<unknown>): fc.Arbitrary<object>[] {
  const rules = fc.array(rule, { minLength: 1, maxLength: 3 });
  const keys = fc.uniqueArray(key, { minLength: 1, maxLength: 2 });
  const byKey = <T>(item: fc.Arbitrary<T>) => fc.dictionary(key, item, { ...plain, minKeys: 1, maxKeys: 2 });
  const orFalse = fc.oneof(fc.constant(false), rule);
  const pattern = fc.constantFrom("^a", "b\\z", "(?i)^a\\d?$", "^[[:alpha:]]+$", "^.$");
  const fields: Record<string, fc.Arbitrary<unknown>>[] = [
    { type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1, maxLength: 3 })) },
    { enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 5 }) },
    ...["minLength", "maxItems", "minProperties"].map((name) => ({ [name]: small })),
    { minimum: limit },
    { maximum: limit },
    { multipleOf: fc.constantFrom(0.1, 0.5, 2) },
    { pattern },
    { required: keys },
    { uniqueItems: fc.constant(true) },
    { properties: byKey(rule) },
    { properties: byKey(rule), additionalProperties: orFalse },
    { patternProperties: fc.dictionary(pattern, rule, { ...plain, maxKeys: 2 }), additionalProperties: orFalse },
    { items: rule },
    ...["allOf", "anyOf", "oneOf"].map((name) => ({ [name]: rules })),
    { not: rule },
    { $ref: fc.constant("#/definitions/short") },
    { const: anyValue },
    { contains: rule },
    { propertyNames: fc.record({ pattern }) },
    { if: rule, then: rule, else: rule },
    draft === 4 ? { minimum: limit, exclusiveMinimum: fc.boolean() } : { exclusiveMaximum: limit },
    draft < 2020 ? { items: rules, additionalItems: orFalse } : { prefixItems: rules, items: rule },
    { dependencies: byKey(fc.oneof(keys, rule)) },
    { dependentRequired: byKey(keys) },
    { dependentSchemas: byKey(rule) },
    { contains: rule, minContains: small, maxContains: small },
  ];
  return fields.map((one) => fc.record(one, plain));
}

export const DRAFTS: Record<number, string> = {
  4: "http://json-schema.org/draft-04/schema#",
  6: "http://json-schema.org/draft-06/schema#",
  7: "http://json-schema.org/draft-07/schema#",
  2019: "https://json-schema.org/draft/2019-09/schema",
  2020: "https://json-schema.org/draft/2020-12/schema",
};

/** A schema whose one random rule is for the key `v`. */
export function anySchema(draft: number): fc.Arbitrary<object> {
  const level = (inner: fc.Arbitrary<unknown>) =>
    fc.array(fc.oneof(...keywords(draft, inner)), { minLength: 1, maxLength: 2 }).map((parts) =>
      // A later part replaces the keywords of an earlier one.
      Object.assign({}, ...parts),
    );
  const definitions = { short: { type: ["string", "array", "object"], maxLength: 1, minItems: 1, maxProperties: 1 } };
  return level(level(fc.record({ type }, plain))).map((v) => ({
    $schema: DRAFTS[draft],
    definitions,
    properties: { v },
  }));
}
