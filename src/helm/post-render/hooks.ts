import { assetFolder } from "../../core/assets";
import { forEachLeaf, isUnknown, Value, valueAt, ValueMap } from "../../core/value";
import { Chart } from "../chart/chart";
import { ResolvedChart } from "../chart/instances";
import { addFirstTemplate, admitKey } from "../chart/internal-value";
import { Template, templatesThatUse } from "../crds/templates";
import { addPartials, editFiles, wrapTemplate } from "../crds/wrap";

/** The key of the values under which `assets/hooks` finds the patches. Only values can carry tokens into a chart. */
export const HOOK_PATCHES: string = "safeHelmHookPatches";

const HOOK: string = "helm.sh/hook";
/** Only `helm test` runs a test hook. */
const NOT_A_TEST: RegExp = /helm\.sh\/hook(?![\w-])(?!["']?:\s*["']?test(-success|-failure)?["']?\s*$)/m;

/** The templates of enabled charts that may print a hook. Where the values name the annotation, any of them may. */
export function hookTemplates({ instances, values }: ResolvedChart): Template[] {
  let inValues = false;
  forEachLeaf(
    values,
    (leaf, path) => (inValues ||= path.at(-1) === HOOK || (typeof leaf === "string" && leaf.includes(HOOK))),
  );
  return templatesThatUse(instances[0].chart, (text) => inValues || NOT_A_TEST.test(text)).filter(
    ({ chart, path }) => !path.endsWith("NOTES.txt") && instances.some((one) => one.chart === chart),
  );
}

/** Whether a step of patches could change what one of these templates prints, as far as its text shows. */
export function mayChange(step: ValueMap, templates: readonly Template[]): boolean {
  const mayPrint = (kind: Value | undefined): boolean =>
    templates.some(({ text }) => {
      const kinds = [...text.matchAll(/^kind:\s*["']?(\w*)/gm)].map(([, one]) => one);
      return kind === undefined || isUnknown(kind) || kinds.length === 0 || kinds.some((one) => !one || one === kind);
    });
  const [patches, images] = [step.patches, step.images] as Value[][];
  if ((step.labels || step.annotations) && mayPrint(undefined)) return true;
  if (images.length > 0 && ["Job", "Pod", "CronJob", "Deployment", "StatefulSet", "DaemonSet"].some(mayPrint)) {
    return true;
  }
  return patches.some((patch) => mayPrint(valueAt(patch, ["target", "kind"]) ?? undefined));
}

/** The chart with these templates' output passed through `assets/hooks`. It may have been edited since they were found. */
export function patchHooks(chart: Chart, templates: readonly Template[]): Chart {
  return editFiles(chart, (files, original) => {
    for (const one of templates) {
      if (one.chart.label === original.label) wrapTemplate(files, one.path, "wrapper", "safe-helm.hooks");
    }
    if (original !== chart) return;
    addPartials(files, "each-crd");
    for (const [path, content] of assetFolder("hooks")) {
      if (path.startsWith("_")) files.set(`templates/${path}`, content);
      else addFirstTemplate(files, chart, "hook-patches.yaml", content);
    }
    admitKey(files, chart, HOOK_PATCHES);
  });
}
