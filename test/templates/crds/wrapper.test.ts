import { asset } from "../../../src/core/assets";
import { sha256 } from "../../../src/core/hash";
import { wrapTemplate } from "../../../src/helm/crds/wrap";
import {
  crdOf,
  established,
  heldBy,
  NAME,
  RETIRES_V1,
  SERVES_BOTH,
  unestablished,
  widget,
} from "../../support/crd-templates";
import { INTEGER, widgetCrd, yaml } from "../../support/crds";
import { partialsOf, refuses, renders, revision, TemplateCase, testTemplates } from "../../support/templates";

const CRD = crdOf();
const CONFIG = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } };
const SMALL = { kind: "CustomResourceDefinition", metadata: { name: NAME } };
const DELIVERED = { delivered: { [sha256(JSON.stringify(SMALL))]: NAME } };
const IN_RELEASE = { inRelease: true, allowDataLoss: [] };
const UPGRADE = { release: { IsInstall: false, IsUpgrade: true } };
const KEEP = { "helm.sh/resource-policy": "keep" };
const RECORD = { ...CONFIG, metadata: { name: "web-retired-versions" }, data: { [NAME]: "v1" } };
const EACH = '{{ include "safe-helm.each-crd" (dict "root" . "text" .Values.text) }}';
const partial = (name: string) => ({ [`_${name}.tpl`]: asset(`crd-wrapper/_safe-helm-${name}.tpl`) });
const annotated = (crd: any, annotations: object) => ({ ...crd, metadata: { ...crd.metadata, annotations } });
const leaves = (...objects: object[]) => renders((found) => expect(found).toEqual(objects));

/** A release whose one template prints these documents. */
function release(documents: object[], settings: object, cluster: object[] = []): TemplateCase {
  return {
    template: `${EACH}\n---\n${asset("crd-wrapper/final-checks.yaml")}`,
    values: {
      text: yaml(...documents),
      settings: { owner: "prod", storage: "Secret", keep: true, excluded: [], ...settings },
    },
    cluster,
  };
}

/** The template `a.yaml` once it is wrapped, as Helm renders it or as `caller` includes it. */
function wrapped(wrapper: "wrapper" | "muted", caller: string): TemplateCase {
  const files = new Map([["templates/a.yaml", Buffer.alloc(0)]]);
  wrapTemplate(files, "templates/a.yaml", wrapper);
  return {
    ...release([CONFIG, SMALL], DELIVERED),
    template: files.get("templates/a.yaml")!,
    context: { Template: { BasePath: "base", Name: `base/${caller}` } },
  };
}

describe("at apply", () => {
  const own = `{{ define "safe-helm.ownership-settings" }}{{ toJson (.root.Values.settings.moves | default dict) }}{{ end }}{{ define "safe-helm.crd-settings" }}{{ toJson (.root | default .).Values.settings }}{{ end }}
    {{ define "base/_a.yaml.original" }}{{ .Values.text }}{{ end }}`;
  const hook = annotated(SMALL, { "helm.sh/hook": "pre-delete" });
  const ours = (crd: object, annotations = {}) => established(crd, heldBy("web", annotations));
  const webhook = (clientConfig: object) => crdOf({}, { conversion: { webhook: { clientConfig } } });
  const differently = refuses(`the chart renders the CRD ${NAME} differently here than it did at synth`);

  testTemplates(
    { ...partialsOf("common", "crd-guard"), ...partial("each-crd"), ...partial("apply"), "_own.tpl": own },
    [
      ["a delivered CRD is left out", release([CONFIG, SMALL], DELIVERED), leaves(CONFIG)],
      ["also from a List", release([{ kind: "List", items: [SMALL, CONFIG] }], DELIVERED), leaves(CONFIG)],
      ["so is an excluded one", release([CRD], { excluded: [NAME] }), leaves()],
      ["one that is a delete hook stays", release([hook], {}), leaves(hook)],
      ["one that differs from synth is refused", release([CRD], DELIVERED), differently],
      ["so is one that is missing", release([CONFIG], DELIVERED), differently],
      ["a wrapped template is filtered", wrapped("wrapper", "a.yaml"), leaves(CONFIG)],
      ["but not for one that includes it", wrapped("wrapper", "b.yaml"), leaves(CONFIG, SMALL)],
      ["a muted template prints nothing", wrapped("muted", "a.yaml"), leaves()],
      ["except for one that includes it", wrapped("muted", "b.yaml"), leaves(CONFIG, SMALL)],
      [
        "a delivered CRD that is not established stops the release",
        release([], { separate: [NAME] }, [unestablished(CRD)]),
        refuses(`the CRD ${NAME} is not established: KindConflict, "Widget" is already in use`),
      ],
      [
        "a version that is still served is recorded as retired",
        release([], { separate: [NAME] }, [annotated(CRD, { "cdktf-safe-helm/still-served": '{"v1":["apps/web"]}' })]),
        leaves(RECORD),
      ],
      ["and otherwise nothing is", release([], { separate: [NAME] }, [established(CRD)]), leaves()],
      [
        "an upgrade may not delete a CRD",
        { ...release([], {}, [ours(CRD)]), ...UPGRADE },
        refuses(`keep them with: kubectl annotate crd ${NAME} helm.sh/resource-policy=keep`),
      ],
      ["it may leave one that is kept", { ...release([], {}, [ours(CRD, KEEP)]), ...UPGRADE }, leaves()],
      ["or delete one on request", { ...release([], { keep: false }, [ours(CRD)]), ...UPGRADE }, leaves()],
      [
        "a CRD in the release is marked to outlive it",
        { ...release([CRD], IN_RELEASE, [ours(CRD)]), ...UPGRADE },
        leaves(annotated(CRD, { ...KEEP, "cdktf-safe-helm/owner": "prod", "cdktf-safe-helm/kept-by": "apps/web" })),
      ],
      [
        "or not to",
        release([annotated(CRD, KEEP)], { ...IN_RELEASE, keep: false }),
        leaves(annotated(CRD, { "cdktf-safe-helm/owner": "prod" })),
      ],
      [
        "it loses a placeholder for its CA bundle",
        release([webhook({ url: "u", caBundle: "Cg==" })], IN_RELEASE),
        renders(([crd]) => expect(crd.spec).toEqual(webhook({ url: "u" }).spec)),
      ],
      [
        "it is guarded",
        release([CRD], IN_RELEASE, [ours(crdOf({ size: INTEGER })), widget({ size: 1 })]),
        refuses("spec.size would be dropped"),
      ],
      [
        "it must be the release's",
        release([CRD], IN_RELEASE, [established(CRD)]),
        refuses("exists outside this release"),
      ],
      [
        "unless it has moved here",
        release([CRD], { ...IN_RELEASE, moves: { takes: { [NAME]: [] } } }, [established(CRD)]),
        renders(([crd]) => expect(crd.metadata.name).toBe(NAME)),
      ],
      [
        "it may not take another's kind",
        release(
          [CRD, widgetCrd("example.com", {}, { names: { plural: "gadgets", kind: "Widget" } }, "gadgets")],
          IN_RELEASE,
        ),
        refuses(
          `gadgets.example.com cannot be established: KindConflict, the kind "Widget" is already in use by the CRD ${NAME}`,
        ),
      ],
      [
        "it goes on serving a version that is in use",
        release([RETIRES_V1], IN_RELEASE, [
          ours(SERVES_BOTH),
          revision("web", "apps"),
          widget({}, "v2", heldBy("web")),
        ]),
        renders(([crd, record]) => expect([crd.spec, record]).toEqual([SERVES_BOTH.spec, RECORD])),
      ],
    ],
  );
});

describe("at synth", () => {
  testTemplates({ ...partial("each-crd"), ...partial("extract") }, [
    [
      "each CRD becomes a comment, and all else nothing",
      { template: EACH, values: { text: yaml(CONFIG, CRD) } },
      renders((objects, { output }) => {
        const crds = [...output.matchAll(/^# safe-helm-crd (\S+)$/gm)].map(([, text]) => JSON.parse(atob(text)));
        expect([objects, crds]).toEqual([[], [CRD]]);
      }),
    ],
  ]);
});
