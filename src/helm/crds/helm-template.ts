import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRendered, mutatingTemplates, Template, templatesOf } from "./templates";
import { addPartials, editFiles, wrapTemplate } from "./wrap";
import { RunResult } from "../../core/process";
import { formatJson, formatYaml } from "../../core/serialize";
import { ValueMap } from "../../core/value";
import { parseYaml } from "../../core/yaml";
import { writeArchive } from "../chart/archive";
import { Chart } from "../chart/chart";
import { template as templateCommand } from "../client/commands";
import { errorIn, runHelm } from "../client/run";

const ACTION: RegExp = /\{\{.*?\}\}/gs;
const CALL: RegExp = /"(?:\\.|[^"\\])*"|`[^`]*`|(?<![\w.$])(fail|required|lookup)\b/g;
const FOUND: RegExp = /^# safe-helm-crd (\S+)$/gm;
/** `dict` takes the four arguments of the lookup as two more entries. */
const LOOKUP_FINDS: string =
  'dict "metadata" (dict "name" "found") "data" (dict) "items" (list (dict "metadata" (dict)))';

/** The circumstances of one render. */
export interface Scenario {
  readonly name: string;
  readonly namespace: string;
  readonly values: ValueMap;
  readonly kubeVersion: string;
  readonly apiVersions: readonly string[];
  /** Whether the cluster has what the chart looks up, and the release is an upgrade. */
  readonly populated: boolean;
}

/** Each CRD as the JSON that Helm makes of it, sorted; or why the chart did not render. */
export type Rendering = { readonly crds: string[] } | { readonly error: string };

/** Runs `helm template` on only what can affect the CRDs, with no cluster and with `fail` and `required` disarmed. */
export function crdRenderer(
  helm: string,
  chart: Chart,
  crdTemplates: readonly Template[],
): (scenario: Scenario) => Rendering {
  const active = new Set([...crdTemplates, ...mutatingTemplates(chart)]);
  return function render(scenario: Scenario): Rendering {
    const { ok, stdout, stderr } = helmTemplate(helm, chartForRendering(chart, active, scenario.populated), scenario);
    if (ok) {
      return { crds: [...stdout.matchAll(FOUND)].map(([, json]) => Buffer.from(json, "base64").toString()).sort() };
    }
    // A template that only might have changed the values is dropped if it cannot take a stand-in.
    const failed = /\/(templates\/[^:\n]+):\d/.exec(stderr)?.[1];
    const bystanders = [...active].filter((one) => one.path === failed && !crdTemplates.includes(one));
    if (bystanders.length === 0) return { error: errorIn(stderr) };
    bystanders.forEach((one) => active.delete(one));
    return render(scenario);
  };
}

function chartForRendering(chart: Chart, active: ReadonlySet<Template>, populated: boolean): Chart {
  const replacements: Record<string, string> = {
    fail: "trunc 0",
    required: "and",
    lookup: populated ? LOOKUP_FINDS : "lookup",
  };
  const disarm = (action: string): string =>
    action.replace(CALL, (text, call?: string) => (call ? replacements[call] : text));
  return editFiles(chart, (files, original) => {
    files.delete("values.schema.json");
    for (const template of templatesOf(original).filter((one) => one.chart === original)) {
      files.set(template.path, Buffer.from(template.text.replace(ACTION, disarm)));
      if (isRendered(template)) wrapTemplate(files, template.path, active.has(template) ? "wrapper" : "muted");
    }
    if (original !== chart) return;
    addPartials(files, "each-crd", "extract");
    const { kubeVersion, ...metadata } = parseYaml(files.get("Chart.yaml")!, chart.label)[0] as ValueMap;
    if (kubeVersion) files.set("Chart.yaml", Buffer.from(formatJson(metadata)));
  });
}

function helmTemplate(helm: string, chart: Chart, scenario: Scenario): RunResult {
  const folder = mkdtempSync(join(tmpdir(), "safe-helm-"));
  try {
    writeFileSync(join(folder, "chart.tgz"), writeArchive(chart.allFiles));
    const command = templateCommand({
      ...scenario,
      chart: join(folder, "chart.tgz"),
      valueFlags: ["--values=-"],
      isUpgrade: scenario.populated,
    });
    return runHelm(helm, command, {
      neededFor: "to render the chart's templated CRDs (TemplatedCrds.IN_RELEASE does without it)",
      input: formatYaml(scenario.values),
      env: { KUBECONFIG: join(folder, "none") },
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
