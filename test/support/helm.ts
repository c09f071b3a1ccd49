import { chartYaml } from "./charts";
import { FileTree, tempFolder } from "./files";
import { exec } from "../../testbed/exec";
import { isolatedEnv, pinnedTools } from "../../testbed/tools";

/** Runs the real `helm` in a folder, with no cluster, and returns what it prints. */
export async function helmIn(cwd: string, ...args: string[]): Promise<string> {
  return (await exec("helm", args, { cwd, env: isolatedEnv(tempFolder(), pinnedTools()) })).stdout;
}

/** A template that prints the value of an expression, for `printed` to read. */
export const printing = (expression: string) => `# printed {{ toJson (${expression}) | b64enc }}`;

export function printed(output: string): any {
  return JSON.parse(Buffer.from(/# printed (\S+)/.exec(output)![1], "base64").toString());
}

/** What Helm makes of an expression, in a chart with these files and with these arguments. */
export async function helmEvaluates(expression: string, files: FileTree, ...args: string[]): Promise<any> {
  const folder = tempFolder({ "Chart.yaml": chartYaml(), "templates/print.yaml": printing(expression), ...files });
  return printed(await helmIn(folder, "template", ".", ...args));
}
