import fc from "fast-check";

const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED = "x-kubernetes-embedded-resource";
const INT_OR_STRING = "x-kubernetes-int-or-string";
const KEYS = ["a", "b", "c", "a", "b", "c", "kind", "metadata"];
const SCALARS = ["string", "integer", "number", "boolean"];
const ANYTHING = { [PRESERVE]: true, nullable: true };
/** What `additionalProperties: true` keeps: anything but the keys of a map. */
const NO_KEYS = { nullable: true };
const METADATA = [{ name: "x" }, { name: "x", labels: { a: "b" } }, { finalizers: ["a.io/b"], generation: 1 }, {}];
const NOT_METADATA = [
  { a: 1 },
  { labels: {} },
  { labels: { a: 1 } },
  { name: 1 },
  { name: "" },
  { creationTimestamp: null },
];
/** As a default, this would keep a whole batch from being stored once it is embedded, and could not be taken out. */
const NOT_EMBEDDABLE = /"kind":[^"]|"name":1|"labels":\{"a":1/;

/** A field's structural schema before and after a change, and a value that the first admits and keeps. */
export interface SchemaCase {
  readonly before: any;
  readonly after: any;
  readonly value: unknown;
}

export function schemaCases(seed: number, count: number): SchemaCase[] {
  return fc.sample(fc.gen(), { seed, numRuns: count, unbiased: true }).map((draw) => {
    const dice = new Dice((sides) => draw(fc.nat, sides - 1));
    const before = dice.schema(dice.pick([1, 2, 2, 3]));
    let after = before;
    for (let left = dice.pick([1, 1, 2, 3]); left > 0; left--) after = dice.change(after);
    return { before, after, value: dice.userValue(before) };
  });
}

function mapValues(map: any, change: (value: any, key: string) => unknown): any {
  return Object.fromEntries(Object.entries(map ?? {}).map(([key, value]) => [key, change(value, key)]));
}

function isMap(value: unknown): value is Record<string, any> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function withDefaults(value: any, schema: any): any {
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, schema?.items));
  if (!isMap(value)) return value;
  const filled = JSON.parse(JSON.stringify({ ...mapValues(schema?.properties, (one) => one.default), ...value }));
  const sorted = Object.fromEntries(Object.entries(filled).sort(([a], [b]) => (a < b ? -1 : 1)));
  return mapValues(sorted, (one, key) => withDefaults(one, schema?.properties?.[key] ?? schema?.additionalProperties));
}

class Dice {
  constructor(private readonly roll: (sides: number) => number) {}

  pick<T>(choices: readonly T[]): T {
    return choices[this.roll(choices.length)];
  }

  oneIn(sides: number): boolean {
    return this.roll(sides) === 0;
  }

  schema(depth: number): any {
    const inner = () => this.schema(depth - 1);
    const properties = () => Object.fromEntries([1, 2, 3].map(() => [this.pick(KEYS), inner()]));
    const leaves = [
      ...SCALARS.map((type) => () => ({ type })),
      () => ({ [INT_OR_STRING]: true }),
      () => ({ [PRESERVE]: true }),
      () => ({ type: "object", [PRESERVE]: true, [EMBEDDED]: this.oneIn(3) }),
      () => ({ type: "object", additionalProperties: this.oneIn(2) || undefined }),
    ];
    const branches = [
      () => ({ type: "object", properties: properties() }),
      () => ({
        type: "object",
        properties: properties(),
        [this.pick([PRESERVE, EMBEDDED, "additionalProperties"])]: true,
      }),
      () => ({ type: "object", additionalProperties: inner(), [PRESERVE]: this.oneIn(5) }),
      () => ({ type: "array", items: inner(), [PRESERVE]: this.oneIn(5) }),
      () => ({ [PRESERVE]: true, ...this.pick([{ properties: properties() }, { items: inner() }]) }),
    ];
    const schema = this.pick<() => object>(depth > 0 && !this.oneIn(5) ? branches : leaves)();
    return this.finish({ ...schema, nullable: this.oneIn(4), default: this.oneIn(4) });
  }

  /** The schema with one thing changed, at any depth. */
  change(schema: any): any {
    const names = Object.keys(schema.properties ?? {});
    const withProperty = (name: string, one: any) => ({ properties: { ...schema.properties, [name]: one } });
    const deeper = [
      ...names.map((name) => () => withProperty(name, this.change(schema.properties[name]))),
      ...["items", "additionalProperties"]
        .filter((key) => isMap(schema[key]))
        .map((key) => () => ({ [key]: this.change(schema[key]) })),
    ];
    const flip = (key: string) => () => ({ [key]: !schema[key] });
    const anywhere = [
      flip("nullable"),
      flip(PRESERVE),
      () => ({ nullable: false }),
      () => ({ type: this.pick([...SCALARS, "object", "array", undefined]), [INT_OR_STRING]: false }),
    ];
    const inObjects = [
      flip(EMBEDDED),
      () => withProperty(this.pick(names.length > 0 ? names : KEYS), undefined),
      () => withProperty(this.pick(KEYS), this.schema(1)),
      () => ({ additionalProperties: this.pick([true, false, undefined]) }),
      () => ({ additionalProperties: true, [PRESERVE]: this.oneIn(2), [EMBEDDED]: false }),
      () => ({ properties: undefined, [EMBEDDED]: false, additionalProperties: this.schema(1) }),
    ];
    if (this.oneIn(10)) return this.schema(2);
    const here = schema.type === "object" ? [...anywhere, ...inObjects] : anywhere;
    const edit = this.pick<() => object>(deeper.length > 0 && this.oneIn(2) ? deeper : here)();
    return this.finish({ ...schema, ...edit, default: "default" in schema !== this.oneIn(5) });
  }

  /** Makes a schema one that the API server accepts. `default` says whether it is to have one. */
  private finish({ default: hasDefault, ...draft }: any): any {
    const schema = JSON.parse(JSON.stringify(draft));
    if (!schema.type && !schema[INT_OR_STRING]) schema[PRESERVE] = true;
    if (schema[INT_OR_STRING]) schema[PRESERVE] = false;
    if (schema.type && schema.type !== "object") schema.properties = schema.additionalProperties = undefined;
    if (schema.type) schema.items = schema.type === "array" ? (schema.items ?? this.schema(0)) : undefined;
    const named = Object.keys(schema.properties ?? {}).length > 0;
    if (named && schema.additionalProperties !== true) schema.additionalProperties = undefined;
    if (schema.type !== "object" || schema.additionalProperties !== undefined) schema[EMBEDDED] = false;
    if (schema[EMBEDDED] && !named) schema[PRESERVE] = true;
    if (schema[EMBEDDED] && schema.properties?.kind) schema.properties.kind = { type: "string" };
    if (schema.properties?.metadata) {
      schema.properties.metadata = { type: "object", ...(!schema[EMBEDDED] && this.oneIn(2) && { [PRESERVE]: true }) };
    }
    for (const flag of [PRESERVE, EMBEDDED, INT_OR_STRING, "nullable"]) schema[flag] ||= undefined;
    if (hasDefault) schema.default = this.value(schema, 2) ?? undefined;
    if (NOT_EMBEDDABLE.test(JSON.stringify(withDefaults(schema.default, schema)))) delete schema.default;
    return JSON.parse(JSON.stringify(schema));
  }

  /** A value, or undefined where it would equal the default: nothing in a cluster says who put that there. */
  userValue(schema: any, depth = 3): unknown {
    const value = this.value(schema, depth);
    const [given, filled] = [value, schema.default].map((one) => JSON.stringify(withDefaults(one, schema)));
    return given === filled ? undefined : value;
  }

  private value(schema: any, depth: number): unknown {
    if (schema.nullable && this.oneIn(4)) return null;
    const free = depth > 0 ? [...SCALARS, "object", "object", "object", "object", "array", "array"] : SCALARS;
    const type = schema.type ?? this.pick(schema[INT_OR_STRING] ? ["integer", "string"] : free);
    if (type === "object") return this.map(schema, depth - 1);
    if (type === "array") {
      const item = schema.items ?? (schema[PRESERVE] ? ANYTHING : NO_KEYS);
      return Array.from({ length: this.pick([0, 1, 2, 2]) }, () => this.value(item, depth - 1));
    }
    const values = { string: ["x", "y", ""], integer: [0, 1, 10000000], number: [1, 0.5], boolean: [true, false] };
    return this.pick<unknown>(values[type as keyof typeof values]);
  }

  private map(schema: any, depth: number): object {
    const { properties = {}, additionalProperties: others } = schema;
    const rest = others === true ? NO_KEYS : (others ?? (schema[PRESERVE] && ANYTHING));
    const map: Record<string, unknown> = {};
    for (const key of [...Object.keys(properties), ...(rest ? [this.pick(KEYS), this.pick(KEYS)] : [])]) {
      if (this.oneIn(5)) continue;
      const inner = properties[key] ?? rest;
      if (key !== "metadata") map[key] = properties[key] ? this.userValue(inner, depth) : this.value(inner, depth);
      // Were `metadata` no map, embedding would make the API server refuse the object, and with it all cases in it.
      else if (inner === ANYTHING || properties[key]?.[PRESERVE]) map[key] = this.pick([...METADATA, ...NOT_METADATA]);
    }
    if (schema[EMBEDDED]) Object.assign(map, { apiVersion: "v1", kind: "Pod", metadata: this.pick(METADATA) });
    return JSON.parse(JSON.stringify(map));
  }
}
