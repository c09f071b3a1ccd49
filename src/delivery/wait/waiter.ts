import { TerraformResource, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { expectationsOf } from "./expectations";
import { asList, asMap, asText, omit } from "../../core/tree";
import { Deferred, ValueMap, valueAt } from "../../core/value";
import { programProvisioner, stageClusterProgram } from "../../terraform/cluster-programs";
import { addressOf, elementsOf, orderAfter } from "../../terraform/dependencies";
import { encodeTree } from "../../terraform/encode";
import { expression } from "../../terraform/expression";
import { whenFinished } from "../../terraform/finished";
import { CommonOptions } from "../props/release";

const HELM_TIMEOUT: number = 300;
const SUBJECT: RegExp = /^(helm_release|kubernetes_manifest)\./;

const enlist: (waiter: TerraformResource) => void = whenFinished("wait for objects", addProvisioners);

/**
 * Waits after each change to its subjects. It is a resource of its own so that a timeout taints it, and not them: the
 * next apply then waits again, and does nothing else.
 */
export class Waiter extends TerraformResource {
  constructor(
    scope: Construct,
    id: string,
    private readonly subjects: () => readonly IConstruct[],
    private readonly expectations: ValueMap[],
    private readonly mark?: string,
  ) {
    super(scope, id, { terraformResourceType: "terraform_data" });
    const isEmpty = (): string[] =>
      subjects().length === 0
        ? [`[${scope.node.path}] waitFor has no objects to follow; add some, or use Delivery.HELM`]
        : [];
    this.node.addValidation({ validate: isEmpty });
    stageClusterProgram(this, "wait");
    orderAfter(this, () => [...subjects()]);
    enlist(this);
  }

  public toTerraform(): unknown {
    this.lifecycle = { replaceTriggeredBy: this.addresses() };
    return super.toTerraform();
  }

  protected synthesizeAttributes(): Record<string, unknown> {
    // `replace_triggered_by` overlooks a subject that is created again after it was deleted by hand.
    const ids = this.addresses().map(
      (address) => `try(${address}.${address.startsWith("helm_") ? "id" : "object.metadata.uid"}, null)`,
    );
    // A masked `object` would make Terraform hide all that the provisioner prints.
    const created = new Deferred(expression(() => `nonsensitive(sensitive(sha1(jsonencode([${ids.join(", ")}]))))`));
    const about = { construct: this.node.scope!.node.path, stack: TerraformStack.of(this).node.id };
    return {
      triggers_replace: encodeTree({ waitFor: this.expectations, created }),
      input: encodeTree(this.mark ? { ...about, mark: this.mark } : about),
    };
  }

  /** Ask at synth: until then an address may change. */
  private addresses(): string[] {
    const all = this.subjects().flatMap(elementsOf).map(addressOf);
    return all.filter((address) => SUBJECT.test(address));
  }
}

/** The resource for a construct's `waitFor`, if it has any. */
export function waitersFor(
  scope: Construct,
  subjects: () => readonly IConstruct[],
  { waitFor = [], namespace = "default", timeout = HELM_TIMEOUT }: WaitOptions,
): Waiter[] {
  const expectations = expectationsOf(waitFor, { namespace, timeout });
  return expectations.length > 0 ? [new Waiter(scope, "Ready", subjects, expectations)] : [];
}

interface WaitOptions extends Pick<CommonOptions, "waitFor"> {
  readonly namespace?: string;
  readonly timeout?: number;
}

/** The first resource that a waiter's block follows, with the block of that resource's provider. */
export function subjectOf(config: ValueMap, waiter: ValueMap): { block: ValueMap; provider: ValueMap; type: string } {
  const address = asText(valueAt(waiter, ["lifecycle", "replace_triggered_by", 0]));
  const block = asMap(valueAt(config, ["resource", ...address.split(".")]));
  const [type, alias] = (asText(block.provider) || address.split("_")[0]).split(".");
  const providers = asList([valueAt(config, ["provider", type]) ?? []].flat()).map(asMap);
  return { block, provider: providers.find((one) => one.alias === alias) ?? {}, type };
}

function addProvisioners(config: ValueMap, waiters: ReadonlyMap<string, ValueMap>): void {
  for (const waiter of waiters.values()) {
    const { provider, type } = subjectOf(config, waiter);
    // The Kubernetes provider has at its top what the Helm provider has under `kubernetes`.
    const asHelm = { alias: `${type}__${provider.alias ?? ""}`, kubernetes: omit(provider, "alias") };
    const request = "merge(self.input, {wait = self.triggers_replace})";
    const call = { program: "wait", provider: type === "helm" ? provider : asHelm, request };
    waiter.provisioner = programProvisioner(config, call);
  }
}
