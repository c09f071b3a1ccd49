import { IResolvable, ref, TerraformElement, TerraformResource, Token } from "cdktf";
import { memo } from "../../core/memo";
import { addressOf } from "../dependencies";
import { lazy, lazyString } from "../lazy";

/**
 * Lets a resource's logical id change until synth, and returns the function that changes it. CDKTF writes the id into
 * each reference as that is made, which is before the rest of the app says whether the id is free.
 */
export function deferLogicalId(resource: TerraformResource): (id: string) => void {
  let chosen: string | undefined;
  const references = new Map<string, IResolvable>();
  const reference = (suffix: string): IResolvable =>
    lazy((context) => {
      const target = `${resource.terraformResourceType}.${resource.friendlyUniqueId}${suffix}`;
      // A reference remembers how other stacks reach it.
      return memo(references, target, () => ref(target, resource.cdktfStack)).resolve(context);
    });
  let fqn: string | undefined;
  Object.defineProperties(resource, {
    friendlyUniqueId: {
      get: () => chosen ?? Reflect.get(Object.getPrototypeOf(resource), "friendlyUniqueId", resource),
    },
    fqn: { get: () => (fqn ??= Token.asString(reference(""))) },
  });
  resource.interpolationForAttribute = (name: string): IResolvable =>
    reference(`${resource.forEach ? ".*" : ""}.${name}`);
  return (id) => (chosen = id);
}

/** A token for the address that an element has at synth. */
export function lateAddressOf(element: TerraformElement): string {
  return lazyString(() => addressOf(element));
}
