import { Annotations, TerraformResource } from "cdktf";
import { addressOf } from "./dependencies";
import { stackState } from "./state";
import { isMap, ValueMap, valueAt } from "../core/value";

/** Changes a stack's JSON in place, given some of its resources' blocks by their address. */
export type Finish = (config: ValueMap, blocks: ReadonlyMap<string, ValueMap>) => void;

/**
 * Returns a function that enlists a resource for `finish`, which runs once a stack, when every token and override is in
 * its JSON. Left out are resources that have left the tree, and those that a `count` or `for_each` may switch off.
 */
export function whenFinished(purpose: string, finish: Finish): (resource: TerraformResource) => void {
  const enlistedIn = stackState(`resources to ${purpose}`, (stack): TerraformResource[] => {
    const enlisted: TerraformResource[] = [];
    const toTerraform = stack.toTerraform.bind(stack);
    const finished = (): ValueMap => {
      const config: ValueMap = toTerraform();
      const present = new Set(stack.node.findAll());
      const blocks = new Map<string, ValueMap>();
      for (const address of enlisted.filter((one) => present.has(one)).map(addressOf)) {
        const block = valueAt(config, ["resource", ...address.split(".")]);
        if (isMap(block) && block.count === undefined && block.for_each === undefined) blocks.set(address, block);
      }
      finish(config, blocks);
      return config;
    };
    if (!Reflect.set(stack, "toTerraform", finished)) {
      Annotations.of(stack).addWarning(`the stack overrides toTerraform, so Terraform cannot ${purpose}`);
    }
    return enlisted;
  });
  return (resource) => void enlistedIn(resource).push(resource);
}

/** The map at these keys of a stack's JSON, which is made if it is missing. */
export function sectionOf(config: ValueMap, ...keys: string[]): ValueMap {
  return keys.reduce((map, key) => (map[key] ??= {}) as ValueMap, config);
}
