import { Release } from "@cdktf/provider-helm/lib/release";
import type { Manifest } from "@cdktf/provider-kubernetes/lib/manifest";
import { ITerraformDependable } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { applyCommonOptions } from "./common";
import { within } from "../core/errors";
import { readObjects } from "../delivery/objects/read";
import { deliverAsManifests, deliverAsRelease, deliverCrds } from "../delivery/objects/set";
import { Delivery } from "../delivery/options";
import { KubernetesObjectsProps } from "../delivery/props/objects";
import { waitersFor } from "../delivery/wait/waiter";
import { checkName, checkNamespace } from "../kube/names";
import { isCrd } from "../kube/object";
import { elementsOf } from "../terraform/dependencies";

/** Any Kubernetes objects, with no need for a cluster or their CRDs at plan time. */
export class KubernetesObjects extends Construct {
  /** The generated release, under `Delivery.HELM`. */
  public readonly release?: Release;

  /** One resource for each object that is not a CRD, under `Delivery.MANIFEST`. */
  public readonly manifests: Manifest[];

  private readonly crds: IConstruct[];
  private readonly waiters: ITerraformDependable[];

  constructor(scope: Construct, id: string, props: KubernetesObjectsProps) {
    super(scope, id);
    const all = within(this, () => {
      applyCommonOptions(this, props);
      checkName(props.name, "name");
      return readObjects(props.objects, props.files, checkNamespace(props.namespace ?? "default"));
    });
    const objects = all.filter((object) => !isCrd(object));
    const asManifests = props.delivery === Delivery.MANIFEST;
    this.crds = within(this, () => deliverCrds(this, all.filter(isCrd), props));
    this.manifests = asManifests ? within(this, () => deliverAsManifests(this, objects, props)) : [];
    this.release = asManifests ? undefined : within(this, () => deliverAsRelease(this, objects, props));
    const subjects = this.release ? [this.release] : [...this.manifests, ...this.crds];
    this.waiters = within(this, () => waitersFor(this, subjects, props));
  }

  /** What a plain resource's `dependsOn` takes, to be applied after these objects and their `waitFor`. */
  public get dependables(): ITerraformDependable[] {
    const resources = this.release ? [this.release] : [...this.manifests, ...this.crds.flatMap(elementsOf)];
    return [...resources, ...this.waiters];
  }
}
