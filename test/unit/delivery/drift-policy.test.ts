import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { Construct } from "constructs";
import { ArgoProject, ChartSource, Delivery, DriftPolicy, KubernetesObjects, SafeHelmRelease } from "../../../src";
import { echoChart } from "../../support/charts";
import { under } from "../../support/files";
import { synth } from "../../support/synth";

const FILES = under("web", echoChart());
const REPAIR = { driftPolicy: DriftPolicy.REPAIR };
const release = (scope: Construct, name: string, props: object = {}) =>
  new SafeHelmRelease(scope, name, { name, chart: ChartSource.fromDirectory("web"), ...props });
const withContext = (stack: Construct, policy: string) => {
  const scope = new Construct(stack, "scope");
  scope.node.setContext("cdktf-safe-helm:driftPolicy", policy);
  return scope;
};

test("IGNORE needs no provider and no program, and wins over the context", () => {
  const { json } = synth(FILES, (stack) =>
    release(withContext(stack, "REPAIR"), "a", { driftPolicy: DriftPolicy.IGNORE }),
  );
  expect(JSON.stringify(json)).not.toMatch(/external|terraform_data|\.cjs/);
});

test("each cluster is observed once, and only a repair touches a release", () => {
  const { json } = synth(FILES, (stack) => {
    const scope = withContext(stack, "REPAIR");
    release(scope, "a");
    release(stack, "b", { driftPolicy: DriftPolicy.REPORT });
    new ArgoProject(scope, "c", { name: "c", delivery: Delivery.HELM });
    release(scope, "d", { helmProvider: new HelmProvider(stack, "eu", { alias: "eu" }) });
  });
  expect(Object.keys(json.data.external)).toEqual(["drift", "drift__eu"]);
  expect(Object.keys(json.locals.drift.releases)).toHaveLength(3);
  expect(Object.keys(json.resource.terraform_data).filter((id) => id.startsWith("prepare"))).toEqual([
    expect.stringMatching(/^prepare_release_(default__a|argocd__argo-)/),
    expect.stringMatching(/^prepare_release_(default__a|argocd__argo-)/),
    "prepare_release_eu__default__d",
  ]);
  expect(json.resource.helm_release.b).toEqual(
    synth(FILES, (stack) => release(stack, "b")).json.resource.helm_release.b,
  );
  expect(json.check.drift.assert).toHaveLength(1);
});

test.each([
  [{ driftPolicy: "repair" }, "driftPolicy is not one of its choices; pass IGNORE or REPORT or REPAIR"],
  [{ ignoreDrift: [{}] }, "ignoreDrift[0] would match everything"],
  [{ ignoreDrift: [{ kind: "deployment" }] }, 'ignoreDrift[0].kind is "deployment"'],
  [{ ignoreDrift: [{ name: "web-*" }] }, "ignoreDrift[0].name is not a literal name"],
  [{ ignoreDrift: [{ kind: "Job", fields: [] }] }, "ignoreDrift[0].fields lists no field"],
  [{ ignoreDrift: [{ fields: ["/spec/replicas"] }] }, "ignoreDrift[0].fields[0] is not a path"],
  [{ allowRecreate: [{ kind: "Job", name: "a" }] }, "allowRecreate has no effect under IGNORE"],
  [{ ...REPAIR, allowRecreate: [{ kind: "Job" }] }, "allowRecreate[0] names no single object"],
  [{ ...REPAIR, allowRecreate: [{ kind: "Namespace", name: "a" }] }, "allowRecreate[0] is a Namespace"],
])("%j is refused", (props, message) => {
  expect(() => synth(FILES, (stack) => release(stack, "web", props))).toThrow(`[prod/web] ${message}`);
});

test("a policy is refused where there is no release, and so is a misspelt context", () => {
  const manifests = { name: "a", objects: [], delivery: Delivery.MANIFEST, ...REPAIR };
  expect(() => synth({}, (stack) => new KubernetesObjects(stack, "a", manifests))).toThrow(
    "driftPolicy cannot be honoured",
  );
  expect(() => synth({}, (stack) => new ArgoProject(stack, "a", { name: "a", ...REPAIR }))).toThrow(
    "driftPolicy is not available",
  );
  expect(() => synth(FILES, (stack) => release(withContext(stack, "mend"), "a"))).toThrow(
    "the context cdktf-safe-helm:driftPolicy is not",
  );
});
