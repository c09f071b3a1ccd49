import { join } from "node:path";
import { writeFiles } from "./files";
import { helmIn } from "./helm";
import { Synthesized } from "./synth";

/** What Helm renders from a synthesized release's staged chart and values. It may have no tokens and no secrets. */
export function renderStaged({ folder, json }: Synthesized, id = "web"): Promise<string> {
  const { chart, name, namespace, values } = json.resource.helm_release[id];
  const files = (values as string[])
    .filter((text) => !text.startsWith("${"))
    .map((text, index) => [`given/${index}`, text]);
  writeFiles(folder, Object.fromEntries(files));
  const flags = files.map(([path]) => `--values=${path}`);
  return helmIn(folder, "template", name, join(folder, chart), `--namespace=${namespace}`, ...flags);
}
