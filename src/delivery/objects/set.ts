import { Release } from "@cdktf/provider-helm/lib/release";
import type { Manifest } from "@cdktf/provider-kubernetes/lib/manifest";
import { Construct, IConstruct } from "constructs";
import { awaitsOnlyClaims } from "./claims";
import { objectsRelease } from "./helm";
import { manifestResource } from "./manifest";
import { checkChoice, checkCount } from "../../core/checks";
import { fail } from "../../core/errors";
import { shortHash } from "../../core/hash";
import { forEachLeaf, isUnknown, showPath } from "../../core/value";
import { toCrd } from "../../kube/crd";
import { identityOf, isSecret, KubeObject, textOf } from "../../kube/object";
import { orderAfter } from "../../terraform/dependencies";
import { keepLifecycle } from "../../terraform/lifecycle";
import { addMoved, forgetChild } from "../../terraform/moves/state-edits";
import { claimCrd } from "../crds/registry";
import { checkManifestCrdOptions, crdSettings, MANIFEST_WARNING } from "../crds/settings";
import { DRIFT_PROPS } from "../drift-policy";
import { Delivery, RemovalPolicy } from "../options";
import { KubernetesObjectsProps } from "../props/objects";
import { warningsOf } from "../release/inputs";
import { generatedName } from "../release/names";

const HELM_ONLY = [
  "namespace",
  "createNamespace",
  "wait",
  "timeout",
  "movedFrom",
  "redeployKey",
  ...DRIFT_PROPS,
] as const;

/** A set's CRDs go the way of a chart's, so that their objects can be in the same set. Returns what holds each. */
export function deliverCrds(
  scope: Construct,
  objects: readonly KubeObject[],
  props: KubernetesObjectsProps,
): IConstruct[] {
  checkChoice(props.delivery, "delivery", Delivery);
  checkChoice(props.removalPolicy, "removalPolicy", RemovalPolicy);
  const settings = crdSettings(scope, props, props.delivery ?? Delivery.HELM);
  if (settings.delivery === Delivery.MANIFEST) {
    checkManifestCrdOptions(props);
    if (objects.length > 0) warningsOf(scope)(MANIFEST_WARNING);
  }
  return objects.map((object) => {
    forEachLeaf(object, (leaf, path) => {
      if (isUnknown(leaf)) {
        fail(`objects has a CRD with a token at ${showPath("", path)}`, "write CRDs with literal values");
      }
    });
    return claimCrd(scope, toCrd(object, "objects"), settings, adopts(props));
  });
}

export function deliverAsRelease(
  scope: Construct,
  objects: readonly KubeObject[],
  props: KubernetesObjectsProps,
): Release {
  if (objects.some(({ kind, metadata }) => kind === "Namespace" && metadata.name === props.namespace)) {
    fail(
      `objects has the Namespace ${props.namespace}, which must exist before the set's release can be recorded in it`,
      "remove the namespace prop and give each object its metadata.namespace, or put the Namespace in a set of its own",
    );
  }
  const skipsWait = props.wait === undefined && awaitsOnlyClaims(objects);
  const release = objectsRelease(scope, "Default", {
    name: generatedName("obj-", props.name),
    namespace: props.namespace ?? "default",
    objects,
    marker: true,
    adopt: adopts(props),
    keep: props.removalPolicy === RemovalPolicy.RETAIN,
    wait: skipsWait ? false : props.wait,
    timeout: checkCount(props.timeout, "timeout", 1),
    createNamespace: props.createNamespace,
    redeployKey: props.redeployKey,
    provider: props.helmProvider,
  });
  addMoved(release, props.movedFrom);
  orderAfter(release);
  if (skipsWait) {
    // A set that was deployed while it waited has bound claims, and must plan nothing.
    release.lifecycle = {
      ...release.lifecycle,
      ignoreChanges: [release.lifecycle?.ignoreChanges ?? [], "wait"].flat(),
    };
    keepLifecycle(release, { ignoreChanges: ["wait"] });
  }
  // A manifest has to name the namespace that this set supplies.
  const named = objects.map((one) => ({
    ...one,
    metadata: { namespace: props.namespace ?? "default", ...one.metadata },
  }));
  for (const id of new Set([...objects, ...named].map(manifestId))) forgetChild(scope, id, "kubernetes_manifest");
  return release;
}

export function deliverAsManifests(
  scope: Construct,
  objects: readonly KubeObject[],
  props: KubernetesObjectsProps,
): Manifest[] {
  const unsupported = HELM_ONLY.find((prop) => props[prop] !== undefined);
  if (unsupported || props.removalPolicy === RemovalPolicy.RETAIN) {
    const fix = unsupported === "namespace" ? "give each object its metadata.namespace" : "remove it";
    fail(
      `${unsupported ?? "removalPolicy RETAIN"} cannot be honoured under Delivery.MANIFEST`,
      `${fix}, or use Delivery.HELM`,
    );
  }
  const namespaces = new Map<string, Manifest>();
  const manifests = objects.map((object) => {
    if (isSecret(object)) {
      fail(`objects has ${identityOf(object)}, whose data a manifest's plan would print`, "use Delivery.HELM");
    }
    if (scope.node.tryFindChild(manifestId(object))) {
      fail(
        `objects has several ${identityOf(object)}, which differ only in tokens`,
        "use literal names, or Delivery.HELM",
      );
    }
    const settings = { provider: props.kubernetesProvider };
    const manifest = manifestResource(scope, manifestId(object), object, adopts(props), settings);
    if (object.kind === "Namespace") namespaces.set(textOf(object.metadata.name), manifest);
    orderAfter(manifest);
    return manifest;
  });
  objects.forEach(({ metadata }, index) => {
    const namespace = namespaces.get(textOf(metadata.namespace));
    if (namespace) manifests[index].node.addDependency(namespace);
  });
  forgetChild(scope, "Default", "helm_release");
  return manifests;
}

function adopts({ adoptExisting = false, fromManifests = [] }: KubernetesObjectsProps): boolean {
  return adoptExisting || fromManifests.length > 0;
}

/** An object's address comes from its identity, not from its place in the list. Users' states hold it. */
function manifestId(object: KubeObject): string {
  const identity = identityOf(object);
  // CDKTF drops punctuation from ids, so the hash keeps `a.b` apart from `a-b`.
  return `${identity.replace(/[^A-Za-z\d]+/g, "-")}-${shortHash(identity).slice(0, 4)}`;
}
