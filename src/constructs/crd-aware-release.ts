import { Construct } from "constructs";
import { SafeHelmRelease } from "./safe-helm-release";
import { separateCrds } from "../delivery/crds/release";
import { CrdAwareReleaseProps } from "../delivery/props/crds";
import { ReleaseInputs } from "../delivery/release/config";

/** A `SafeHelmRelease` whose CRDs are upgraded first, checked for data loss, and never deleted by default. */
export class CrdAwareRelease extends SafeHelmRelease {
  constructor(scope: Construct, id: string, props: CrdAwareReleaseProps) {
    super(scope, id, props);
    // Files in `crds/` stay in the chart where a template may read them.
    this.resource.skipCrds = true;
    this.resource.node.addDependency(...this.node.children.filter((child) => child.node.id === "CrdsFolder"));
  }

  /** @internal */
  protected _prepare(inputs: ReleaseInputs): ReleaseInputs {
    return separateCrds(this, inputs);
  }
}
