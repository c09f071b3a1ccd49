import { memo } from "../core/memo";
import { forEachLeaf, isMap, Value, ValueMap } from "../core/value";

const ADDRESS: RegExp = /(?<![\w.-])(data\.)?[A-Za-z_][\w-]*\.[A-Za-z_][\w-]*/g;

/** What waits for what in a stack's finished JSON, through `depends_on` and through references. */
export class Graph {
  /** The resources, data sources, modules and locals, by their address. */
  readonly blocks: Map<string, Value> = new Map();
  private readonly edges: Map<string, string[]> = new Map();

  constructor(config: ValueMap) {
    const add = (prefix: string, named: Value | undefined): void =>
      entriesOf(named).forEach(([name, block]) => this.blocks.set(`${prefix}.${name}`, block));
    for (const [type, named] of entriesOf(config.resource)) add(type, named);
    for (const [type, named] of entriesOf(config.data)) add(`data.${type}`, named);
    add("module", config.module);
    add("local", config.locals);
  }

  /** Everything that Terraform handles before it can evaluate a block, or a part of one. */
  upstreamOf(value: Value): Set<string> {
    const found = new Set(this.referencesIn(value));
    for (const address of found) {
      for (const next of memo(this.edges, address, () => this.referencesIn(this.blocks.get(address)!))) found.add(next);
    }
    return found;
  }

  private referencesIn(value: Value): string[] {
    const found = new Set<string>();
    forEachLeaf(value, (leaf, path) => {
      if (typeof leaf !== "string" || !(path[0] === "depends_on" || isInterpolated(leaf))) return;
      for (const [address] of leaf.matchAll(ADDRESS)) if (this.blocks.has(address)) found.add(address);
    });
    return [...found];
  }
}

/** Whether a string of the JSON holds an expression. */
export function isInterpolated(text: string): boolean {
  return /(?<!\$)\$\{/.test(text);
}

/** Whether an address is that of a resource or a module: of something that an apply may create. */
export function isManaged(address: string): boolean {
  return !/^(data|local)\./.test(address);
}

function entriesOf(value: Value | undefined): [string, Value][] {
  return isMap(value) ? Object.entries(value) : [];
}
