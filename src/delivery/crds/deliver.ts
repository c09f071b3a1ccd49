import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { claimNames } from "./names";
import { CrdSettings } from "./settings";
import { fail } from "../../core/errors";
import { shortHash } from "../../core/hash";
import { unicodeEscape } from "../../core/json";
import { Value, ValueMap } from "../../core/value";
import { guardTemplates } from "../../helm/crds/wrap";
import { releasesNeeded } from "../../helm/release-size";
import { Crd } from "../../kube/crd";
import { declareObject } from "../objects/declare";
import { manifestResource } from "../objects/manifest";
import { generatedRelease, ownerOf } from "../release/generated";
import { generatedName } from "../release/names";

/** One CRD as a release of its own: ten large ones would not fit in one. */
export function crdRelease(scope: Construct, crd: Crd, settings: CrdSettings): TerraformResource {
  const name = generatedName("crd-", crd.name);
  const owner = ownerOf(scope);
  const siblings = claimNames(scope, settings.cluster, crd);
  const { metadata, spec } = crd.object;
  const keep = { "helm.sh/resource-policy": "keep", "cdktf-safe-helm/kept-by": `${settings.namespace}/${name}` };
  const annotations = {
    ...(metadata.annotations as ValueMap),
    "cdktf-safe-helm/owner": owner,
    ...(settings.keep ? keep : {}),
  };
  const json = Buffer.from(crdJson({ ...crd.object, metadata: { ...metadata, annotations } }));
  // The release holds the CRD twice: as a chart file in base64, and as its manifest.
  if (json.length > 256 * 1024 && releasesNeeded([json.toString("base64"), json.toString()]) > 1) {
    fail(
      `the CRD ${crd.name} would not fit in the 1 MiB Secret in which Helm stores a release`,
      "use Delivery.MANIFEST",
    );
  }
  const versions = (spec as { versions: ValueMap[] }).versions.map((one) => [one.name, shortHash(crdJson(one))]);
  const allowDataLoss = settings.allowDataLoss.filter((entry) => entry.startsWith(`${crd.name}:`));
  const release = generatedRelease(scope, "Default", {
    chart: "crd",
    // As a file, the CRD stays out of the state and the plan.
    files: new Map([["crd.json", json]]),
    templates: () => new Map([...guardTemplates(), ["siblings.json", Buffer.from(JSON.stringify(siblings))]]),
    name,
    namespace: settings.namespace,
    // `keep` and `versions` are there for the reader of a plan.
    values: [{ name: crd.name, owner, allowDataLoss, keep: settings.keep, versions: Object.fromEntries(versions) }],
    redeployKey: settings.redeployKey,
    provider: settings.helmProvider,
    // Waiting means that the CRD is established, unless its names are taken; the chart checks for that.
    settings: { takeOwnership: true, wait: true, disableOpenapiValidation: true },
  });
  declareObject(release, crd.object, { within: { namespace: settings.namespace, name, key: crd.name } });
  return release;
}

export function crdManifest(scope: Construct, crd: Crd, settings: CrdSettings, adopt: boolean): TerraformResource {
  claimNames(scope, settings.cluster, crd);
  return manifestResource(scope, "Default", crd.object, adopt, {
    provider: settings.kubernetesProvider,
    computedFields: ["metadata.labels", "metadata.annotations", "spec.conversion.webhook.clientConfig.caBundle"],
    wait: { condition: [{ type: "Established", status: "True" }] },
    lifecycle: settings.keep ? { preventDestroy: true } : undefined,
  });
}

/** JSON that comes through Helm unchanged: its engine deletes `<no value>`, and its YAML parser refuses controls. */
function crdJson(value: Value): string {
  return stringify(value).replace(/<(?=no value>)|[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g, unicodeEscape);
}

function stringify(value: Value): string {
  try {
    return JSON.stringify(value);
  } catch {
    // A replacer triples the time, so it is kept for the few schemas with a bound such as 2^63-1, which is a float.
    return JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? Number(item) : item));
  }
}
