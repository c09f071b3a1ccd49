import { TerraformHclModule, TerraformResource, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { KubernetesObjects, KubernetesObjectsProps } from "../../../src";
import { synth } from "../../support/synth";

const resource = (stack: TerraformStack, type: string, id: string) =>
  new TerraformResource(stack, id, { terraformResourceType: type });
const set = (stack: TerraformStack, name: string, props: Partial<KubernetesObjectsProps> = {}) =>
  new KubernetesObjects(stack, name, { name, ...props });

/** For each check, its namespaces and the resources whose creation puts it off. */
function checks(build: (stack: TerraformStack) => unknown) {
  const { locals = {} } = synth({}, build).json;
  const awaited = (local: any) => /for one in \[(.*?)\]/.exec(local.awaited.at(-1))![1];
  return Object.fromEntries(Object.entries<any>(locals).map(([name, one]) => [name, [one.namespaces, awaited(one)]]));
}

test("the check waits for what every release waits for, and never for a release of its own", () => {
  const found = checks((stack) => {
    const [cluster, password] = [resource(stack, "kind_cluster", "a"), resource(stack, "random_password", "b")];
    const first = set(stack, "first", { dependsOn: [cluster, password] });
    set(stack, "second", { namespace: "apps", dependsOn: [first] });
  });
  expect(found).toEqual({ cluster_access: [["default", "apps"], "kind_cluster.a"] });
});

test("a new namespace does not put off the check of the others", () => {
  const found = checks((stack) => {
    set(stack, "first");
    set(stack, "second", { namespace: "apps", dependsOn: [resource(stack, "kubernetes_namespace", "apps")] });
  });
  expect(found).toEqual({
    cluster_access: [["default"], ""],
    namespace_access: [["apps"], "kubernetes_namespace.apps"],
  });
});

test("a module may be the cluster", () => {
  const { json } = synth({}, (stack) =>
    set(stack, "a", { dependsOn: [new TerraformHclModule(stack, "m", { source: "x/y/z" })] }),
  );
  expect(json.data.helm_template.cluster_access.depends_on).toEqual(["module.m"]);
});

test("there is no check where it is turned off, or where a count may switch the release off", () => {
  expect(checks((stack) => set(stack, "a").release!.addOverride("count", 0))).toEqual({});
  const off = (stack: TerraformStack) => {
    const scope = new Construct(stack, "scope");
    scope.node.setContext("cdktf-safe-helm:accessCheck", false);
    new KubernetesObjects(scope, "a", { name: "a" });
  };
  expect(checks(off)).toEqual({});
});
