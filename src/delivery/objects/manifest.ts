import type * as ManifestModule from "@cdktf/provider-kubernetes/lib/manifest";
import { Construct } from "constructs";
import { isCrd, KubeObject, textOf } from "../../kube/object";
import { addImport } from "../../terraform/blocks";
import { describeResource } from "../../terraform/description";
import { encodeTree } from "../../terraform/encode";
import { keepLifecycle } from "../../terraform/lifecycle";

/** The name under which the API server records the fields that these resources set. */
export const FIELD_MANAGER: string = "Terraform";

export type ManifestSettings = Omit<ManifestModule.ManifestConfig, "manifest">;

/** One object as a `kubernetes_manifest`. With `adopt`, the object must exist, and is imported. */
export function manifestResource(
  scope: Construct,
  id: string,
  object: KubeObject,
  adopt: boolean,
  settings: ManifestSettings,
): ManifestModule.Manifest {
  const { Manifest }: typeof ManifestModule = require("@cdktf/provider-kubernetes/lib/manifest");
  const resource = new Manifest(scope, id, {
    manifest: encodeTree(object) as unknown as Record<string, unknown>,
    // The provider's default name keeps the ownership of a migrated plain resource. Forcing puts outside edits back.
    fieldManager: { name: FIELD_MANAGER, forceConflicts: true },
    ...settings,
  });
  describeResource(resource, isCrd(object) ? "crd" : "objects");
  keepLifecycle(resource, settings.lifecycle);
  if (adopt) addImport(resource, importId(object));
  return resource;
}

function importId({ apiVersion, kind, metadata }: KubeObject): string {
  const namespace = metadata.namespace ? `namespace=${textOf(metadata.namespace)},` : "";
  return `apiVersion=${apiVersion},kind=${kind},${namespace}name=${textOf(metadata.name)}`;
}
