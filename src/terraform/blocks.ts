import { TerraformElement, TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { addressOf } from "./dependencies";
import { encodeText } from "./encode";
import { fail } from "../core/errors";

/** A top-level block. CDKTF's own `moved` and `import` helpers each start Terraform at synth to ask for its version. */
export class Block extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly type: string,
    private readonly body: () => Record<string, unknown> | Record<string, unknown>[],
  ) {
    super(scope, id);
  }

  public toTerraform(): Record<string, unknown> {
    const blocks = [this.body()].flat();
    return blocks.length > 0 ? { [this.type]: blocks } : {};
  }
}

/** Tells Terraform that the resource used to have another address, which would otherwise be destroyed. */
export function addMoved(resource: TerraformResource, from: string | undefined): void {
  if (from === undefined) return;
  const type = resource.terraformResourceType;
  const address = new RegExp(String.raw`^(module\.[\w-]+(\[.+?\])?\.)*${type}\.[\w-]+(\[(\d+|".*")\])?$`);
  if (!address.test(from)) {
    fail(`movedFrom "${from}" is not the address of a ${type}`, `copy it from terraform state list, as in ${type}.old`);
  }
  if (from !== addressOf(resource)) new Block(resource, "Moved", "moved", () => ({ from, to: addressOf(resource) }));
}

/** Brings an existing object into the state. Terraform fails the plan if there is none. */
export function addImport(resource: TerraformResource, id: string): void {
  new Block(resource, "Import", "import", () => ({
    id: encodeText(id),
    to: addressOf(resource),
    provider: resource.provider?.fqn,
  }));
}

/**
 * Has Terraform forget, and not destroy, the resource of this type that a construct with this id would have made.
 * Each delivery does this for the other's resources, so that switching between them can never delete anything.
 */
export function forget(scope: Construct, id: string, type: string): Block {
  const block: Block = new Block(scope, id, "removed", () => removedBlock(`${type}.${block.friendlyUniqueId}`));
  return block;
}

/** As `forget`, for a resource of another type that had the same name as this one. */
export function forgetTwin(resource: TerraformResource, type: string): void {
  forget(resource, "Removed", type).overrideLogicalId(resource.friendlyUniqueId);
}

/** The body of a `removed` block that leaves the real object alone. */
export function removedBlock(address: string): Record<string, unknown> {
  return { from: address, lifecycle: { destroy: false } };
}
