import { Release } from "@cdktf/provider-helm/lib/release";
import type { Manifest } from "@cdktf/provider-kubernetes/lib/manifest";
import { Construct } from "constructs";
import { awaitsOnlyClaims } from "./claims";
import { adderFor, ObjectsRelease, objectsRelease, warnOfManagedBy } from "./helm";
import { checkChoice, checkCount } from "../../core/checks";
import { fail } from "../../core/errors";
import { shortHash } from "../../core/hash";
import { forEachLeaf, isUnknown, showPath } from "../../core/value";
import { toCrd } from "../../kube/crd";
import { identityOf, KubeObject } from "../../kube/object";
import { orderAfter } from "../../terraform/dependencies";
import { lazy } from "../../terraform/lazy";
import { keepLifecycle } from "../../terraform/lifecycle";
import { addMoved, forgetChild } from "../../terraform/moves/state-edits";
import { claimCrd } from "../crds/registry";
import { checkManifestCrdOptions, crdSettings, MANIFEST_WARNING } from "../crds/settings";
import { Delivery, RemovalPolicy } from "../options";
import { KubernetesObjectsProps } from "../props/objects";
import { warningsOf } from "../release/inputs";
import { generatedName } from "../release/names";

/** A set's CRDs go the way of a chart's, so that their objects can be in the same set. */
export function deliverCrds(scope: Construct, objects: readonly KubeObject[], props: KubernetesObjectsProps): void {
  checkChoice(props.delivery, "delivery", Delivery);
  checkChoice(props.removalPolicy, "removalPolicy", RemovalPolicy);
  const settings = crdSettings(scope, props, props.delivery ?? Delivery.HELM);
  if (settings.delivery === Delivery.MANIFEST) {
    checkManifestCrdOptions(props);
    if (objects.length > 0) warningsOf(scope)(MANIFEST_WARNING);
  } else {
    warnOfManagedBy(scope, objects);
  }
  objects.forEach((object) => {
    forEachLeaf(object, (leaf, path) => {
      if (isUnknown(leaf)) {
        fail(`objects has a CRD with a token at ${showPath("", path)}`, "write CRDs with literal values");
      }
    });
    claimCrd(scope, toCrd(object, "objects"), settings, adopts(props));
  });
}

/** The resources that deliver a set's objects, and the way to give them more. */
export interface Delivered {
  readonly release?: Release;
  readonly manifests: Manifest[];
  add(objects: readonly KubeObject[]): void;
}

export function deliverAsRelease(
  scope: Construct,
  first: readonly KubeObject[],
  props: KubernetesObjectsProps,
): Delivered {
  if (props.computedFields) {
    fail("computedFields is for Delivery.MANIFEST", "remove it; Delivery.HELM keeps what others add by itself");
  }
  const all: KubeObject[] = [];
  const accept = (objects: readonly KubeObject[]): void => {
    if (objects.some(({ kind, metadata }) => kind === "Namespace" && metadata.name === props.namespace)) {
      fail(
        `objects has the Namespace ${props.namespace}, which must exist before the set's release can be recorded in it`,
        "remove the namespace prop and give each object its metadata.namespace, or put the Namespace in a set of its own",
      );
    }
    warnOfManagedBy(scope, objects);
    all.push(...objects);
    // A manifest has to name the namespace that this set supplies.
    const named = objects.map((one) => ({
      ...one,
      metadata: { namespace: props.namespace ?? "default", ...one.metadata },
    }));
    for (const id of [...objects, ...named].map(manifestId)) {
      if (!scope.node.tryFindChild(id)) forgetChild(scope, id, "kubernetes_manifest");
    }
  };
  accept(first);
  const skipsWait = props.wait === undefined && awaitsOnlyClaims(first);
  const spec: ObjectsRelease = {
    name: generatedName("obj-", props.name),
    namespace: props.namespace ?? "default",
    objects: first,
    marker: true,
    adopt: adopts(props),
    keep: props.removalPolicy === RemovalPolicy.RETAIN,
    wait: skipsWait ? false : props.wait,
    timeout: checkCount(props.timeout, "timeout", 1),
    createNamespace: props.createNamespace,
    redeployKey: props.redeployKey,
    provider: props.helmProvider,
  };
  const release = objectsRelease(scope, "Default", spec);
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
  const addToRelease = adderFor(scope, release, spec);
  const add = (objects: readonly KubeObject[]): void => {
    accept(objects);
    addToRelease(objects);
    if (props.wait === undefined) release.wait = lazy(() => (awaitsOnlyClaims(all) ? false : undefined));
  };
  return { release, manifests: [], add };
}

export function adopts({ adoptExisting = false, fromManifests = [] }: KubernetesObjectsProps): boolean {
  return adoptExisting || fromManifests.length > 0;
}

/** An object's address comes from its identity, not from its place in the list. Users' states hold it. */
export function manifestId(object: KubeObject): string {
  const identity = identityOf(object);
  // CDKTF drops punctuation from ids, so the hash keeps `a.b` apart from `a-b`.
  return `${identity.replace(/[^A-Za-z\d]+/g, "-")}-${shortHash(identity).slice(0, 4)}`;
}
