import { TerraformResource } from "cdktf";
import { addressOf } from "./dependencies";
import { whenFinished } from "./finished";
import { Graph } from "./graph";

/** Orders a resource after another of its stack, unless that one waits for it, by any route. */
export function orderAfterIfPossible(later: TerraformResource, earlier: TerraformResource): void {
  const enlist = whenFinished(`order ${later.node.path} after ${earlier.node.path}`, (config, blocks) => {
    const [first, second] = [earlier, later].map((one) => blocks.get(addressOf(one)));
    if (!first || !second || new Graph(config).upstreamOf(first).has(addressOf(later))) return;
    second.depends_on = [...new Set([second.depends_on ?? [], addressOf(earlier)].flat())];
  });
  [later, earlier].forEach(enlist);
}
