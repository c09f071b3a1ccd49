import {
  ITerraformDependable,
  Lazy,
  TerraformElement,
  TerraformProvider,
  TerraformResource,
  TerraformStack,
} from "cdktf";
import { Construct, IConstruct } from "constructs";
import { fail } from "../errors";

/** Records a construct's `dependsOn` prop the way `node.addDependency` would. */
export function addDependencies(owner: IConstruct, dependsOn: readonly IConstruct[] = []): void {
  dependsOn.forEach((dependency, index) => {
    if (!Construct.isConstruct(dependency)) {
      fail(`dependsOn[${index}] is not a construct`, "pass a resource, a module or a construct that holds some");
    }
    owner.node.addDependency(dependency);
  });
}

/** What a construct and the scopes around it depend on. */
export function dependenciesOf(owner: IConstruct): IConstruct[] {
  return owner.node.scopes.flatMap((scope) => scope.node.dependencies);
}

/**
 * CDKTF ignores construct dependencies, so this turns them into the resource's `depends_on`, or into a dependency
 * between stacks. They are read at synth, when the whole tree exists.
 */
export function orderAfter(resource: TerraformResource, dependencies?: () => IConstruct[]): void {
  const produce = (): string[] => {
    const stack = TerraformStack.of(resource);
    const addresses = new Set(resource.dependsOn);
    for (const element of (dependencies?.() ?? dependenciesOf(resource)).flatMap(elementsOf)) {
      const other = TerraformStack.of(element);
      if (other !== stack) stack.addDependency(other);
      else if (element !== resource) addresses.add(addressOf(element));
    }
    return [...addresses];
  };
  resource.addOverride("depends_on", Lazy.anyValue({ produce }, { omitEmptyArray: true }));
}

/** The resources, data sources and modules that make up a construct. */
export function elementsOf(construct: IConstruct): TerraformElement[] {
  const outside = (construct as { dependables?: ITerraformDependable[] }).dependables ?? [];
  return [...construct.node.findAll(), ...outside].filter(
    (element): element is TerraformElement =>
      TerraformElement.isTerraformElement(element) &&
      !TerraformProvider.isTerraformProvider(element) &&
      ("terraformResourceType" in element || "interpolationForOutput" in element),
  );
}

export function addressOf(element: TerraformElement): string {
  if (!("terraformResourceType" in element)) return `module.${element.friendlyUniqueId}`;
  const prefix = TerraformResource.isTerraformResource(element) ? "" : "data.";
  return `${prefix}${element.terraformResourceType}.${element.friendlyUniqueId}`;
}
