import { isDeepStrictEqual } from "node:util";
import { crdRenderer, Rendering, Scenario } from "./helm-template";
import { isHidden, StandIn, standInText, withStandIns } from "./stand-ins";
import { Template, templatesOf } from "./templates";
import { fail } from "../../core/errors";
import { forEachLeaf, newMap, Path, showPath, valueAt } from "../../core/value";
import { Chart } from "../chart/chart";
import { resolveChart } from "../chart/instances";
import { ReleaseValues } from "../values/release-values";

/** With no `kubeVersion`, the CRDs must be the same from the first of these to the second. */
const KUBE_VERSIONS: [string, string] = ["1.30.0", "1.99.0"];
const ON_EVERY_CLUSTER: string = "apiextensions.k8s.io/v1/CustomResourceDefinition";
const ASKS_FOR_API: RegExp = /APIVersions\.Has\s+"([^"]+)"/g;
const IN_RELEASE: string = "set templatedCrds to TemplatedCrds.IN_RELEASE";

export interface RenderRequest {
  /** The `helm` executable. */
  readonly helm: string;
  readonly chart: Chart;
  readonly templates: readonly Template[];
  readonly name: string;
  readonly namespace: string;
  readonly values: ReleaseValues;
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
  /** CRDs that may depend on anything, because they are not delivered. */
  readonly excluded: readonly string[];
}

/** Something that is unknown at synth, as a change to the scenario. */
interface Unknown {
  readonly what: string;
  readonly change: Partial<Scenario>;
  readonly fix?: string;
}

/** A chart's templated CRDs as JSON. They are rendered again with every unknown changed, and must come out the same. */
export function renderCrds(request: RenderRequest): string[] {
  const { merged, sensitive } = request.values;
  const defaults = resolveChart(request.chart, newMap()).values;
  const standIns = (pick: (path: Path) => StandIn): Partial<Scenario> => ({
    values: withStandIns(merged, sensitive, defaults, pick),
  });
  const base: Scenario = {
    name: standInText(request.name, "first"),
    namespace: standInText(request.namespace, "first"),
    values: standIns(() => "first").values!,
    kubeVersion: request.kubeVersion ?? KUBE_VERSIONS[0],
    apiVersions: [ON_EVERY_CLUSTER, ...(request.apiVersions ?? [])],
    populated: false,
  };
  const renderAll = crdRenderer(request.helm, request.chart, request.templates);
  const render = (change: Partial<Scenario>): Rendering =>
    withoutExcluded(request.excluded, renderAll({ ...base, ...change }));
  const expected = render({});
  if ("error" in expected) {
    fail(`the chart's templated CRDs do not render (${expected.error})`, `correct the values, or ${IN_RELEASE}`);
  }
  const matters = (change: Partial<Scenario>): boolean => !isDeepStrictEqual(render(change), expected);

  const hidden: Path[] = [];
  forEachLeaf(merged, (value, path) => isHidden(value, path, sensitive) && hidden.push(path));
  const circumstances = unknownCircumstances(request, base);
  const everything = Object.assign(
    {},
    ...circumstances.map(({ change }) => change),
    standIns(() => "second"),
  );
  if (!matters(everything) && (hidden.length === 0 || !matters(standIns(() => "empty")))) return expected.crds;

  const values = hidden.flatMap((path) =>
    (["second", "empty"] as const).map((kind) => ({
      what:
        valueAt(sensitive, path) === undefined
          ? `the token at ${showPath("values", path)}`
          : `the secret at ${showPath("sensitiveValues", path)}`,
      change: standIns((at) => (isDeepStrictEqual(at, path) ? kind : "first")),
    })),
  );
  const suspects: Unknown[] = [{ what: "random data or the time", change: {} }, ...circumstances, ...values];
  const cause = suspects.find(({ change }) => matters(change));
  return fail(
    `the chart's templated CRDs depend on ${cause?.what ?? "a token"}, so they cannot be rendered at synth`,
    cause?.fix ? `${cause.fix}, or ${IN_RELEASE}` : IN_RELEASE,
  );
}

function unknownCircumstances(request: RenderRequest, base: Scenario): Unknown[] {
  const asked = templatesOf(request.chart).flatMap(({ text }) =>
    [...text.matchAll(ASKS_FOR_API)].map(([, api]) => api),
  );
  return [
    { what: "what is already in the cluster", change: { populated: true } },
    { what: "the release's name, which is a token", change: { name: standInText(request.name, "second") } },
    { what: "the namespace, which is a token", change: { namespace: standInText(request.namespace, "second") } },
    {
      what: "the cluster's version",
      change: { kubeVersion: request.kubeVersion ?? KUBE_VERSIONS[1] },
      fix: "set kubeVersion",
    },
    {
      what: "the cluster's APIs",
      change: { apiVersions: request.apiVersions ? base.apiVersions : [...new Set([...base.apiVersions, ...asked])] },
      fix: "set apiVersions",
    },
  ];
}

function withoutExcluded(excluded: readonly string[], rendering: Rendering): Rendering {
  if ("error" in rendering || excluded.length === 0) return rendering;
  return { crds: rendering.crds.filter((json) => !excluded.includes(JSON.parse(json).metadata.name)) };
}
