import { Construct } from "constructs";
import { claimCrd, useCrd } from "./registry";
import { checkManifestCrdOptions, crdSettings, MANIFEST_WARNING } from "./settings";
import { checkChoice } from "../../core/checks";
import { fail } from "../../core/errors";
import { ValueMap } from "../../core/value";
import { Chart } from "../../helm/chart/chart";
import { findCrds } from "../../helm/crds/find";
import { TemplatedCrds } from "../../helm/crds/templated-crds";
import { spelledCrds } from "../../helm/crds/templates";
import { wrapChart } from "../../helm/crds/wrap";
import { ReleaseValues } from "../../helm/values/release-values";
import { dependenciesOf, orderAfter } from "../../terraform/dependencies";
import { storageKindOf } from "../../terraform/providers";
import { toJson } from "../../terraform/serialize";
import { objectsRelease } from "../objects/helm";
import { Delivery } from "../options";
import { CrdAwareReleaseProps } from "../props/crds";
import { ReleaseInputs } from "../release/config";
import { helmOf } from "../release/fetch-chart";
import { ownerOf, pinAddress } from "../release/generated";
import { warningsOf } from "../release/inputs";
import { generatedName } from "../release/names";
import { ChartEdit } from "../release/staged-chart";

/** Creates a resource for each of a release's CRDs, and returns the inputs with the edit that takes them out of the chart. */
export function separateCrds(scope: Construct, inputs: ReleaseInputs): ReleaseInputs {
  const props: CrdAwareReleaseProps = inputs.props;
  const { chart } = inputs;
  if (!(chart instanceof Chart)) {
    fail(
      "chart is fetched by the provider, so its CRDs are unknown at synth",
      "use ChartSource.fromRepository or fromOci",
    );
  }
  checkChoice(props.crdDelivery, "crdDelivery", Delivery);
  checkChoice(props.templatedCrds, "templatedCrds", TemplatedCrds);
  const warn = warningsOf(scope);
  const settings = crdSettings(scope, props, props.crdDelivery ?? Delivery.HELM);
  const inRelease = props.templatedCrds === TemplatedCrds.IN_RELEASE;
  const imports = props.importCrds ?? [];
  if (settings.delivery === Delivery.MANIFEST) {
    checkManifestCrdOptions(inRelease ? { crdRemovalPolicy: props.crdRemovalPolicy } : props);
    warn(MANIFEST_WARNING);
  } else if (imports.length > 0) {
    fail("importCrds is for Delivery.MANIFEST", "remove it; Delivery.HELM adopts existing CRDs by itself");
  }

  const { crds, others, templates, digests } = findCrds(chart, inputs.values, props, helmOf(scope), warn);
  const unknown = imports.find((name) => name !== "*" && !crds.some((crd) => crd.name === name));
  if (unknown) fail(`importCrds names ${unknown}, which is not among the CRDs to deliver`, "check the spelling");
  for (const crd of crds) claimCrd(scope, crd, settings, imports.includes("*") || imports.includes(crd.name));
  for (const name of props.excludeCrds ?? []) useCrd(scope, settings.cluster, name);

  if (others.length > 0) {
    // Helm creates these once and never touches them again. Here they are upgraded too, and still outlive the release.
    const release = objectsRelease(scope, "CrdsFolder", {
      name: generatedName("crds-", props.name),
      namespace: inputs.namespace,
      objects: others,
      marker: false,
      adopt: true,
      keep: true,
      wait: false,
      createNamespace: props.createNamespace,
      redeployKey: props.redeployKey,
      provider: props.helmProvider,
    });
    pinAddress(release, `crds-${props.name}`, inputs.namespace, props.helmProvider);
    orderAfter(release, () => dependenciesOf(scope));
  }
  // The provider may be created later.
  const forTemplates = (): ValueMap => ({
    owner: ownerOf(scope),
    storage: storageKindOf(scope, props.helmProvider),
    keep: settings.keep,
    excluded: props.excludeCrds ?? [],
    ...(inRelease ? { inRelease, allowDataLoss: settings.allowDataLoss } : { delivered: digests }),
  });
  const edit: ChartEdit = {
    key: () => toJson([forTemplates(), templates.map(({ path }) => path)]),
    // The names follow from the chart and the values, so the key does without them.
    apply: (original) => wrapChart(original, templates, { ...forTemplates(), separate: crds.map(({ name }) => name) }),
  };
  const templatedCrds = inRelease ? spelledCrds(chart).filter((name) => !props.excludeCrds?.includes(name)) : [];
  return { ...inputs, edits: [edit], templatedCrds };
}

/** Refuses later values that would change the CRDs, whose resources exist by then. */
export function requireSameCrds(scope: Construct, { chart, props, values }: ReleaseInputs, later: ReleaseValues): void {
  const [before, after] = [values, later].map((one) => {
    const { crds, others, templates } = findCrds(chart as Chart, one, props, helmOf(scope), () => undefined);
    return toJson([crds.map(({ object }) => object), others, templates.map(({ path }) => path)]);
  });
  if (before !== after) fail("addValues changes the chart's CRDs", "pass those values in the values prop");
}
