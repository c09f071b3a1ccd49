import { memo } from "../../core/memo";
import { at, isMap, Json, JsonMap, keysOf, listAt, mapAt, textAt } from "../json";

export type Action = "create" | "update" | "replace" | "delete" | "forget" | "none";

/** One resource instance in a plan. */
export interface Resource {
  readonly address: string;
  readonly type: string;
  readonly action: Action;
  /** The attributes after the refresh. */
  readonly before?: JsonMap;
  readonly after?: JsonMap;
  /** The plan's whole `change`, which also marks what is unknown or sensitive. */
  readonly change: JsonMap;
  readonly movedFrom?: string;
  /** It was in the state, but the refresh did not find it. */
  readonly vanished: boolean;
  /** Its block in cdk.tf.json, unless it is in a module or has left the code. */
  readonly block?: JsonMap;
  /** Its address without indexes, as the configuration knows it. */
  readonly node: string;
  /** Such as `helm.eu`. The plan names no provider for a resource that has left the code. */
  readonly provider?: string;
}

/** The managed resources of a plan's JSON, and the order in which they are applied. */
export class Plan {
  readonly resources: Resource[];
  private readonly edges: Map<string, string[]> = new Map();
  private readonly providers: Map<string, string> = new Map();
  private readonly reached: Map<string, Set<string>> = new Map();

  constructor(
    readonly json: Json,
    private readonly config: Json,
  ) {
    this.readModule(at(json, "configuration", "root_module"), "", []);
    const gone = listAt(json, "resource_drift").filter((one) => at(one, "change", "actions", 0) === "delete");
    const vanished = new Set(gone.map((one) => textAt(one, "address")));
    this.resources = listAt(json, "resource_changes")
      .filter((one) => at(one, "mode") === "managed")
      .map((one) => {
        const [address, type] = [textAt(one, "address"), textAt(one, "type")];
        const change = mapAt(one, "change");
        const block = at(one, "module_address") ? undefined : at(config, "resource", type, textAt(one, "name"));
        return {
          address,
          type,
          action: actionOf(listAt(change, "actions")),
          before: isMap(change.before) ? change.before : undefined,
          after: isMap(change.after) ? change.after : undefined,
          change,
          movedFrom: textAt(one, "previous_address") || undefined,
          vanished: vanished.has(address),
          block: isMap(block) ? block : undefined,
          node: withoutIndexes(address),
          provider: this.providers.get(withoutIndexes(address)),
        };
      });
  }

  /** Whether Terraform finishes `first` before it starts `second`. */
  precedes(first: Resource, second: Resource): boolean {
    const upstream = memo(this.reached, second.node, () => {
      const found = new Set(this.edges.get(second.node));
      for (const node of found) this.edges.get(node)?.forEach((next) => found.add(next));
      return found;
    });
    return first.node !== second.node && upstream.has(first.node);
  }

  private readModule(module: Json, prefix: string, inherited: string[]): string[] {
    const needs = (block: Json): string[] => [
      ...inherited,
      ...[...listAt(block, "depends_on"), ...referencesIn(at(block, "expressions"))]
        .flatMap((reference) => this.throughLocals(String(reference), prefix))
        .map((reference) => prefix + (/^(data\.)?[^.]+\.[^.[]+/.exec(reference)?.[0] ?? reference)),
    ];
    const nodes = listAt(module, "resources").map((resource) => {
      const node = prefix + textAt(resource, "address");
      this.edges.set(node, needs(resource));
      this.providers.set(node, textAt(resource, "provider_config_key"));
      return node;
    });
    for (const [name, call] of Object.entries(mapAt(module, "module_calls"))) {
      // A module's inputs do not hold back all of its resources, and following them could make a cycle.
      const inner = this.readModule(
        at(call, "module"),
        `${prefix}module.${name}.`,
        needs({ depends_on: at(call, "depends_on") }),
      );
      this.edges.set(`${prefix}module.${name}`, inner);
      nodes.push(...inner);
    }
    return nodes;
  }

  /** The plan leaves locals out, so what they refer to comes from cdk.tf.json. */
  private throughLocals(reference: string, prefix: string, seen: string[] = []): string[] {
    const name = /^local\.([\w-]+)/.exec(reference)?.[1];
    if (!name || prefix || seen.includes(name)) return [reference];
    const found = JSON.stringify(at(this.config, "locals", name) ?? null).match(/(data\.)?[\w-]+\.[\w-]+/g) ?? [];
    return found.flatMap((next) => this.throughLocals(next, prefix, [...seen, name]));
  }
}

export function withoutIndexes(address: string): string {
  return address.replace(/\[("(\\.|[^"\\])*"|\d+)\]/g, "");
}

function actionOf(actions: Json[]): Action {
  if (actions.length > 1) return actions.includes("delete") ? "replace" : "create";
  return (["create", "update", "delete", "forget"] as const).find((action) => action === actions[0]) ?? "none";
}

function referencesIn(expressions: Json): Json[] {
  if (Array.isArray(expressions)) return expressions.flatMap(referencesIn);
  const nested = keysOf(expressions).filter((key) => key !== "constant_value" && key !== "references");
  return [...listAt(expressions, "references"), ...nested.flatMap((key) => referencesIn(at(expressions, key)))];
}
