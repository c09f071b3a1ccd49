import { TerraformResource } from "cdktf";
import { valueAt } from "../../core/value";
import { groupKind, groupKindOf, isCrd, KubeObject, textOf } from "../../kube/object";
import { scopeOf } from "../../kube/scope";
import { Declaration, declare } from "../../terraform/moves/declare";

/** Declares an object that a resource delivers: by itself, or `within` its release, whose namespace is the default. */
export function declareObject(
  resource: TerraformResource,
  object: KubeObject,
  more: Pick<Declaration, "within" | "adopts" | "adopt" | "kept">,
): void {
  const kind = groupKindOf(object);
  const namespace =
    scopeOf(kind) === "cluster" ? "" : textOf(object.metadata.namespace) || (more.within?.namespace ?? "");
  const spec = (...path: string[]): string => textOf(valueAt(object.spec, path));
  const definesClusterWide =
    isCrd(object) && spec("scope") === "Cluster" ? groupKind(spec("group"), spec("names", "kind")) : undefined;
  declare(resource, {
    ...more,
    definesClusterWide,
    kind,
    namespace,
    name: textOf(object.metadata.name),
    apiVersion: object.apiVersion,
  });
}
