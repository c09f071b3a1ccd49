import { TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { ChartRequest } from "./request";
import { ChartResolver } from "./resolver";
import { readSettings } from "./settings";
import { within } from "../../errors";
import { shared } from "../../memo";
import { atSynthesis } from "../../terraform/staging";
import { Chart } from "../chart";

/** A remote chart. All stacks of an app share one resolver, so that they agree and nothing is fetched twice. */
export function fetchChart(scope: IConstruct, request: ChartRequest): Chart {
  return shared(scope.node.root, "chart resolver", () => startResolver(scope)).chart(request);
}

function startResolver(scope: IConstruct): ChartResolver {
  const resolver = new ChartResolver(readSettings(scope.node.tryGetContext("cdktfJsonPath")));
  const stack = TerraformStack.of(scope);
  // Every stack has been built by the time that the first is written.
  atSynthesis(new Construct(stack, "SafeHelmLock"), () => within(stack, () => resolver.finish()));
  return resolver;
}
