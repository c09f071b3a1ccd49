import { app, project, REPO, set, specOf } from "./support";
import {
  ArgoApplicationSpec,
  ArgoApplicationsSync,
  ArgoGenerator,
  ArgoGitOptions,
  ArgoHelmOptions,
  ArgoKustomizeOptions,
  ArgoProject,
  ArgoSource,
  ArgoSyncWindowKind,
  Delivery,
} from "../../../src";
import { chart } from "../../support/argo";
import { argoCrd } from "../../support/argo-crds";
import { describeWithData } from "../../support/real-data";

// These props use no overrides, so the compiler checks that each field is typed.
const [t, on, texts, map] = ["a", true, ["a"], { a: "b" }];
const named = { name: t, value: t };
const helm: Required<ArgoHelmOptions> = {
  ...{ values: map, parameters: map, rawParameters: [{ name: "b", value: t }], fileParameters: map, valueFiles: texts },
  ...{ releaseName: t, namespace: t, kubeVersion: t, apiVersions: texts, version: t, passCredentials: on },
  ...{ ignoreMissingValueFiles: on, skipCrds: on, skipSchemaValidation: on, skipTests: on },
};
const target = { group: t, version: t, kind: t, name: t, namespace: t, labelSelector: t, annotationSelector: t };
const kustomize: Required<ArgoKustomizeOptions> = {
  patches: [{ patch: t, target, options: { a: on } }, { path: t }],
  replicas: [{ name: t, count: 1 }],
  ...{ images: texts, components: texts, ignoreMissingComponents: on, namePrefix: t, nameSuffix: t, namespace: t },
  ...{ commonLabels: map, forceCommonLabels: on, labelWithoutSelector: on, labelIncludeTemplates: on, version: t },
  ...{ commonAnnotations: map, forceCommonAnnotations: on, commonAnnotationsEnvsubst: on },
  ...{ kubeVersion: t, apiVersions: texts },
};
const variables = [{ ...named, code: on }];
const tools: Partial<ArgoGitOptions>[] = [
  { helm },
  { kustomize },
  { directory: { recurse: on, include: t, exclude: t, jsonnet: { extVars: variables, tlas: variables, libs: texts } } },
  { plugin: { name: t, env: [named], parameters: [{ name: t, string: t, array: texts, map }] } },
];
const git = (options: Partial<ArgoGitOptions>) =>
  ArgoSource.fromGit({ repoUrl: REPO, path: t, targetRevision: t, ...options });
const sources = [chart(), git({ name: t, ref: t, tagPrefix: t }), ...tools.map(git)];

const common: ArgoApplicationSpec = {
  project: ArgoProject.fromName(t),
  destination: { namespace: t },
  syncPolicy: {
    automated: { enabled: on, prune: on, selfHeal: on, allowEmpty: on },
    syncOptions: ["CreateNamespace=true"],
    retry: { limit: 1, refresh: on, backoff: { duration: "5s", factor: 2, maxDuration: "1h30m" } },
    managedNamespaceMetadata: { labels: map, annotations: map },
  },
  ignoreDifferences: [
    { kind: t, group: t, name: t, namespace: t },
    { kind: t, jsonPointers: texts, jqPathExpressions: texts, managedFieldsManagers: texts },
  ],
  info: [named],
  revisionHistoryLimit: 1,
};
const applications: ArgoApplicationSpec[] = [
  { ...common, sources, destination: { name: t } },
  ...sources.map((source) => ({ ...common, sources: [source] })),
  ...tools.map((tool) => ({
    ...common,
    sources: undefined,
    sourceHydrator: {
      drySource: git(tool),
      syncSource: { targetBranch: t, path: t, repoUrl: REPO },
      hydrateTo: { targetBranch: t },
    },
  })),
];

function projects() {
  const kinds = [{ group: t, kind: t }];
  const patterns = [{ group: t, kind: t, name: t }];
  const window = { schedule: t, duration: t, timeZone: t, applications: texts, clusters: texts, namespaces: texts };
  const switches = { andOperator: on, manualSync: on, syncOverrun: on };
  const stack = project({
    description: t,
    sourceRepos: texts,
    sourceNamespaces: texts,
    destinations: [{ namespace: t }, { name: t, namespace: t }],
    destinationServiceAccounts: [{ server: t, namespace: t, defaultServiceAccount: t }],
    permitOnlyProjectScopedClusters: on,
    clusterResourceWhitelist: patterns,
    clusterResourceBlacklist: patterns,
    namespaceResourceWhitelist: kinds,
    namespaceResourceBlacklist: kinds,
    orphanedResources: { warn: on, ignore: patterns },
    roles: [{ name: t, description: t, groups: texts, policies: ["p, proj:shop:a, logs, get, shop/*, deny"] }],
    syncWindows: [{ kind: ArgoSyncWindowKind.ALLOW, description: t, ...window, ...switches }],
    signatureKeys: [{ keyId: t }],
    sourceIntegrity: { git: { policies: [{ repos: [{ url: t }], gpg: { mode: t, keys: texts } }] } },
  });
  return [specOf(stack)];
}

function sets() {
  const matchExpressions = [{ key: t, operator: t, values: texts }];
  const selector = { matchLabels: map, matchExpressions };
  const paths = [{ path: t, exclude: on }];
  const repository = { repoUrl: REPO, pathParamPrefix: t, requeueAfterSeconds: 1, values: map };
  return applications.map((spec) => {
    const stack = set({
      delivery: Delivery.MANIFEST,
      generators: [
        ArgoGenerator.fromList([map], { postSelector: selector }),
        ArgoGenerator.fromClusters({ selector, values: map, flatList: on }),
        ArgoGenerator.fromGit({ ...repository, directories: paths }),
        ArgoGenerator.fromGit({ ...repository, files: paths }),
      ],
      template: { ...spec, name: t, labels: map, annotations: map, finalizers: texts },
      goTemplate: on,
      goTemplateOptions: texts,
      templatePatch: t,
      applicationsSync: ArgoApplicationsSync.CREATE_UPDATE,
      ignoreApplicationDifferences: [{ name: t, jsonPointers: texts, jqPathExpressions: texts }],
      preservedFields: { labels: texts, annotations: texts },
      rollingSync: { steps: [{ matchExpressions, maxUpdate: "1" }], reverseDeletion: on },
      applyNestedSelectors: on,
    });
    return specOf(stack);
  });
}

/** The fields of a schema that none of the values sets, and those of the values that the schema would refuse. */
function compare(schema: any, values: any[], path: string): { missing: string[]; wrong: string[] } {
  if (values.length === 0) return { missing: [path], wrong: [] };
  if (schema.items) return compare(schema.items, values.flat(), `${path}[]`);
  const type = { integer: "number" }[schema.type as string] ?? schema.type;
  const wrong = type && values.some((value) => typeof value !== type) ? [path] : [];
  if (!schema.properties) return { missing: [], wrong };
  const unknown = values.flatMap(Object.keys).filter((key) => !(key in schema.properties));
  const inner = Object.entries(schema.properties).map(([key, field]) =>
    compare(
      field,
      values.map((value) => value[key]).filter((value) => value !== undefined),
      `${path}.${key}`,
    ),
  );
  return {
    missing: inner.flatMap((one) => one.missing),
    wrong: [...wrong, ...unknown.map((key) => `${path}.${key}`), ...inner.flatMap((one) => one.wrong)],
  };
}

// `values` carries what `valuesObject` would.
const valuesObjects = (spec: string) =>
  ["source", "sourceHydrator.drySource", "sources[]"].map((source) => `${spec}.${source}.helm.valuesObject`);
// Matrix and merge are not manifests, and have an end-to-end test. The others go through fromRaw or overrides.
const untyped = "matrix merge clusterDecisionResource plugin pullRequest scmProvider list.elementsYaml"
  .split(" ")
  .concat("clusters.template", "git.template", "list.template")
  .map((field) => `spec.generators[].${field}`);

const KINDS: [string, () => unknown[], string[]][] = [
  ["Application", () => applications.map((spec) => specOf(app(spec))), valuesObjects("spec")],
  // Argo CD issues the tokens.
  ["AppProject", projects, ["spec.roles[].jwtTokens"]],
  // The controller puts every Application in the set's own namespace.
  ["ApplicationSet", sets, [...valuesObjects("spec.template.spec"), "spec.template.metadata.namespace", ...untyped]],
];

const specSchema = (kind: string) => argoCrd(kind).spec.versions[0].schema.openAPIV3Schema.properties.spec;

test.each(KINDS)("typed props reach every field of the %s CRD", (kind, specs, exceptions) => {
  const { missing } = compare(specSchema(kind), specs(), "spec");
  expect(missing.filter((path) => !exceptions.includes(path))).toEqual([]);
});

// The small CRDs lack most fields, so only the real ones can show this.
describeWithData("Argo CD's own CRDs", () => {
  test.each(KINDS)("each field of %s is spelled and typed as Argo CD wants", (kind, specs, exceptions) => {
    const { missing, wrong } = compare(specSchema(kind), specs(), "spec");
    expect([wrong, missing.sort()]).toEqual([[], exceptions.sort()]);
  });
});
