import { ReleaseConfig } from "@cdktf/provider-helm/lib/release";
import { IResolvable, Token } from "cdktf";
import { Construct } from "constructs";
import { generatedRelease, pinAddress } from "./generated";
import { generatedName } from "./names";
import { Deferred } from "../../core/value";
import { orderAfter } from "../../terraform/dependencies";
import { expression } from "../../terraform/expression";

/**
 * Whether a release has never been deployed, so that installing over what a failed attempt left is safe.
 *
 * A chart that the provider fetches cannot carry the install guard. An empty release beside it looks up the history
 * instead, and answers in its notes. It looks again whenever the release's own inputs change, before they are applied.
 */
export function neverDeployed(
  scope: Construct,
  name: string,
  namespace: string,
  config: () => ReleaseConfig,
): IResolvable {
  const { provider, createNamespace } = config();
  const digest = expression((toExpression) => {
    const { provider: _, repositoryPassword, ...inputs } = config();
    return `sha256(jsonencode(${toExpression(new Deferred(inputs))}))`;
  });
  const probe = generatedRelease(scope, "Probe", {
    chart: "probe",
    name: generatedName("probe-", name),
    namespace,
    values: [{ release: name }, { inputs: digest }],
    provider,
    settings: { createNamespace, wait: false, maxHistory: 1 },
  });
  pinAddress(probe, `probe-${name}`, namespace, provider);
  orderAfter(probe);
  const notes = new Deferred(probe.metadata.notes);
  return Token.asAny(expression((toExpression) => `${toExpression(notes)} == "never deployed"`));
}
