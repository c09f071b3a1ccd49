import { TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { ChartRequest } from "./request";
import { ChartResolver } from "./resolver";
import { readSettings } from "./settings";
import { within } from "../../core/errors";
import { atSynthesis } from "../../terraform/staging";
import { appState, State } from "../../terraform/state";
import { Chart } from "../chart/chart";

const resolverOf: State<ChartResolver> = appState("chart resolver", startResolver);

/** A remote chart. All stacks of an app share one resolver, so that they agree and nothing is fetched twice. */
export function fetchChart(scope: IConstruct, request: ChartRequest): Chart {
  return resolverOf(scope).chart(request);
}

function startResolver(scope: IConstruct): ChartResolver {
  const resolver = new ChartResolver(readSettings(scope.node.tryGetContext("cdktfJsonPath")));
  const stack = TerraformStack.of(scope);
  // Every stack has been built by the time that the first is written.
  atSynthesis(new Construct(stack, "SafeHelmLock"), () => within(stack, () => resolver.finish()));
  return resolver;
}
