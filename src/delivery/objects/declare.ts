import { TerraformResource } from "cdktf";
import { groupKindOf, KubeObject, textOf } from "../../kube/object";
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
  declare(resource, { ...more, kind, namespace, name: textOf(object.metadata.name), apiVersion: object.apiVersion });
}
