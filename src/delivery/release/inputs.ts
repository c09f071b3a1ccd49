import { Annotations } from "cdktf";
import { Construct } from "constructs";
import { ReleaseInputs } from "./config";
import { redeployComment } from "./generated-content";
import { checkReleaseName, claimRelease } from "./names";
import { fail, Warn } from "../../core/errors";
import { ValueMap } from "../../core/value";
import { Chart } from "../../helm/chart/chart";
import { fingerprint } from "../../helm/chart/fingerprint";
import { checkValues } from "../../helm/checks/check-values";
import { ReleaseValues, releaseValues } from "../../helm/values/release-values";
import { checkNamespace } from "../../kube/names";
import { postRenderChain } from "../post-render/chain";
import { SafeHelmReleaseProps } from "../props/release";

/** Reports a warning against a construct, which `cdktf synth` prints. */
export function warningsOf(scope: Construct): Warn {
  return (message) => {
    if (!scope.node.metadata.some(({ data }) => data === message)) Annotations.of(scope).addWarning(message);
  };
}

/** Merges and checks a release's values, with those that were `added` after it was made. */
export function readValues(
  scope: Construct,
  props: SafeHelmReleaseProps,
  chart: ReleaseInputs["chart"],
  added: readonly ValueMap[] = [],
): ReleaseValues {
  const values = releaseValues(props, chart instanceof Chart ? chart : undefined, warningsOf(scope), added);
  checkValues(values, props, warningsOf(scope));
  return values;
}

/** Checks a release's props, and reads the files that they name. */
export function readInputs(scope: Construct, props: SafeHelmReleaseProps): ReleaseInputs {
  const namespace = checkNamespace(props.namespace ?? "default");
  claimRelease(scope, checkReleaseName(props.name), namespace, props.helmProvider);
  if (!props.chart?._load) {
    fail("chart is not a ChartSource", 'pass one, such as ChartSource.fromDirectory("charts/web")');
  }
  const chart = props.chart._load(scope);
  const known = chart instanceof Chart ? chart : undefined;
  if (known?.metadata.isLibrary) {
    fail(`${known.label} is a library chart, which cannot be installed`, "install a chart that depends on it");
  }
  const values = readValues(scope, props, chart);
  const chain = postRenderChain(scope, namespace, props.postRenderers, values.resolved, warningsOf(scope));
  const content = (known ? fingerprint("chart", known.allFiles) : "") + chain.fingerprint;
  return {
    props,
    namespace,
    chart: values.resolved?.instances[0].chart ?? chart,
    edits: [],
    values,
    chain,
    content,
    comments: content + redeployComment(props.redeployKey),
  };
}
