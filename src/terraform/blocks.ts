import { TerraformElement, TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { addressOf } from "./dependencies";
import { encodeText } from "./encode";

/** A top-level block. CDKTF's own `moved` and `import` helpers each start Terraform at synth to ask for its version. */
export class Block extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly blocks: () => Record<string, readonly object[]>,
  ) {
    super(scope, id);
  }

  public toTerraform(): Record<string, unknown> {
    return Object.fromEntries(Object.entries(this.blocks()).filter(([, ofType]) => ofType.length > 0));
  }
}

/**
 * Brings an existing object into the state. Terraform fails the plan if there is none, unless `found` is given: the
 * expression for a list that is empty then.
 */
export function addImport(resource: TerraformResource, id: string, found?: string): void {
  const onlyIfFound = found && { for_each: `\${toset(length(${found}) > 0 ? ["found"] : [])}` };
  new Block(resource, "Import", () => ({
    import: [{ ...onlyIfFound, id: encodeText(id), to: addressOf(resource), provider: resource.provider?.fqn }],
  }));
}
