import { asset } from "../../src/core/assets";
import { partialsOf, refuses, renders, TemplateRow, testTemplates } from "../support/templates";

const CASCADE = "resources-finalizer.argocd.argoproj.io";
const HELD = { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "apps" };
const [a, b] = ["a", "b"].map((path) => ({ repoURL: "git", path, targetRevision: "v1" }));
const at = (source: object, targetRevision: string) => ({ ...source, targetRevision });
const has = (spec: object) => renders(([object]) => expect(object.spec).toEqual(spec));
const names = (pointers: string) => refuses(`still has ${pointers}, which the props do not declare`);

/** A release that declares one spec, and finds an object with another. */
function row(name: string, spec: object, live: object, argo: object, check: TemplateRow[2], metadata: object) {
  const object = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "shop", namespace: "apps" },
  };
  const values = { objects: { shop: { ...object, spec } }, argo, adopt: true, owner: "prod", storage: "Secret" };
  const cluster = [{ ...object, metadata: { ...object.metadata, ...metadata }, spec: live }];
  return [name, { template: asset("objects/templates/objects.yaml"), values, cluster }, check] as TemplateRow;
}

const managed = (name: string, pointer: string, spec: object, live: object, after: object) =>
  row(name, spec, live, { externallyManaged: [`/spec/${pointer}`] }, has(after), { annotations: HELD });
const leftover = (name: string, live: object, argo: object, check: TemplateRow[2], finalizers?: string[]) =>
  row(name, { source: a }, live, argo, check, { annotations: HELD, finalizers });
const adopted = (name: string, spec: object, live: object, check: TemplateRow[2], ...externallyManaged: string[]) =>
  row(`adoption: ${name}`, spec, live, { externallyManaged, refuse: {} }, check, {});

const refuse = { "/spec/source/helm/valuesObject": "prefers it to values", "/spec/sources": "prefers it" };
const refuseCascade = "/metadata/finalizers";
const automated = (value: object) => ({ syncPolicy: { automated: value } });

testTemplates(partialsOf("common", "objects"), [
  managed("a live value stays", "limit", { limit: 1, x: 1 }, { limit: 9, x: 9 }, { limit: 9, x: 1 }),
  managed("a removed field stays away, with its parent", "syncPolicy/automated", automated({}), { x: 1 }, { x: 1 }),
  managed(
    "an item's field",
    "info/1/v",
    { info: [{ v: 1 }, { v: 1 }] },
    { info: [{ v: 9 }, { v: 9 }] },
    { info: [{ v: 1 }, { v: 9 }] },
  ),
  managed(
    "a new item starts from the props",
    "info/1/v",
    { info: [{}, { v: 1 }] },
    { info: [{}] },
    { info: [{}, { v: 1 }] },
  ),
  managed(
    "a source is followed to its new place",
    "sources/0/targetRevision",
    { sources: [b, a] },
    { sources: [at(a, "v8"), at(b, "v9")] },
    { sources: [at(b, "v9"), a] },
  ),
  managed(
    "of two alike, the one in its place counts",
    "sources/1/targetRevision",
    { sources: [a, a] },
    { sources: [at(a, "v8"), at(a, "v9")] },
    { sources: [a, at(a, "v9")] },
  ),
  managed(
    "a new source starts from the props",
    "sources/1/targetRevision",
    { sources: [a, b] },
    { sources: [at(a, "v9")] },
    { sources: [a, b] },
  ),
  managed(
    "a source that has moved keeps its value",
    "source/targetRevision",
    { source: b },
    { source: at(a, "v9") },
    { source: at(b, "v9") },
  ),

  leftover("what others add later stays", { source: a, x: 1 }, { refuse, refuseCascade }, has({ source: a, x: 1 }), [
    "other",
  ]),
  leftover(
    "each rival is named, with its cure",
    { source: { ...a, helm: { valuesObject: {} } }, sources: [b] },
    { refuse },
    refuses(
      /apps\/shop still has spec.source.helm.valuesObject from another manager, and Argo CD prefers it to values;.*\n\n  kubectl patch applications.argoproj.io shop --namespace apps --type json --patch '\[\{"op":"remove","path":"\/spec\/source\/helm\/valuesObject"\}\]'\n\n.* still has spec.sources from/,
    ),
  ),
  ...[CASCADE, `${CASCADE}/background`].map((finalizer) =>
    leftover(
      `the cure for ${finalizer} keeps the others`,
      { source: a },
      { refuseCascade },
      refuses(`--patch '{"metadata":{"finalizers":["other"]}}'`),
      [finalizer, "other"],
    ),
  ),
  leftover("cascadeDelete allows the finalizer", { source: a }, { refuse }, has({ source: a }), [CASCADE]),

  adopted(
    "fields at every depth",
    { source: a },
    { source: { ...b, directory: { recurse: true } }, sourceHydrator: { drySource: a } },
    names("/spec/source/directory, /spec/sourceHydrator"),
  ),
  adopted("a key of a map", { labels: { x: "y" } }, { labels: { "a.io/b~": "c" } }, names("/spec/labels/a.io~1b~0")),
  adopted("automated sync with no options", { source: a }, automated({}), names("/spec/syncPolicy")),
  adopted(
    "a paused sync",
    automated({ prune: true }),
    automated({ enabled: false }),
    names("/spec/syncPolicy/automated/enabled"),
  ),
  adopted("a number and a list", { source: a }, { limit: -1, list: [0] }, names("/spec/limit, /spec/list")),
  adopted(
    "zero values and notes pass",
    { source: a },
    {
      source: { ...a, directory: { recurse: false, include: "", libs: [] } },
      limit: 0,
      syncPolicy: {},
      info: [{ name: "x" }],
      revisionHistoryLimit: 3,
    },
    has({ source: a }),
  ),
  adopted(
    "a managed field stays",
    { source: a },
    { source: { ...a, helm: { parameters: [1] } } },
    has({ source: { ...a, helm: { parameters: [1] } } }),
    "/spec/source/helm/parameters",
  ),
  adopted(
    "but not its neighbour",
    { source: a },
    { source: { ...a, helm: { parameters: [1], values: "x" } } },
    names("/spec/source/helm/values"),
    "/spec/source/helm/parameters",
  ),
  adopted(
    "a named source keeps nothing",
    { sources: [{ ...a, name: "x" }] },
    { sources: [{ ...a, name: "x", directory: { recurse: true } }] },
    has({ sources: [{ ...a, name: "x" }] }),
  ),
  adopted(
    "a role keeps only its tokens",
    { roles: [{ name: "ci" }] },
    { roles: [{ name: "old" }, { name: "ci", groups: ["all"], jwtTokens: [{ iat: 1 }] }] },
    has({ roles: [{ name: "ci", jwtTokens: [{ iat: 1 }] }] }),
  ),
]);
