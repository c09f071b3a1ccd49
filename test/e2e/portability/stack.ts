// The package tests copy this file into a CDK Terrain app, so it imports only what a user can.
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { Construct } from "constructs";
import {
  ArgoApplication,
  ArgoSource,
  ChartSource,
  CrdAwareRelease,
  Delivery,
  KubernetesObjects,
} from "cdktf-safe-helm";

export interface Settings {
  readonly namespace: string;
  readonly delivery: keyof typeof Delivery;
  /** Whether the objects are there already, from the other delivery. */
  readonly switched?: boolean;
}

export const TEXT = '${HOME} %{ if x } {{ .y }} "a\\b"';

/** An operator with a CRD, one of its objects, and an Argo CD Application. `size` is a token. */
export function buildStack(stack: Construct, settings: Settings, size: number): void {
  const { namespace, switched } = settings;
  const delivery = Delivery[settings.delivery];
  const asManifests = delivery === Delivery.MANIFEST;
  new HelmProvider(stack, "helm");
  new KubernetesProvider(stack, "kubernetes");

  const operator = new CrdAwareRelease(stack, "operator", {
    name: "operator",
    namespace,
    chart: ChartSource.fromDirectory("chart"),
    values: { size, text: TEXT, enabled: "true", bytes: 10000000 },
    crdNamespace: namespace,
    crdDelivery: delivery,
    importCrds: asManifests ? ["*"] : undefined,
  });
  const widget = { apiVersion: `${namespace}.example.com/v1`, kind: "Widget", metadata: { name: "first", namespace } };
  new KubernetesObjects(stack, "widgets", {
    name: "widgets",
    namespace: asManifests ? undefined : namespace,
    objects: [{ ...widget, spec: { size, text: TEXT } }],
    delivery,
    adoptExisting: switched,
    dependsOn: [operator],
  });
  new ArgoApplication(stack, "shop", {
    name: "shop",
    namespace,
    sources: [
      ArgoSource.fromHelmChart({
        repoUrl: "https://charts.example.com",
        chart: "shop",
        targetRevision: "1.0.0",
        values: { size },
      }),
    ],
    destination: { namespace: "shop" },
    delivery,
    adoptExisting: switched,
  });
}
