// A program that builds a stack in each folder that it is given, from the files there, and prints what became of each.
import { existsSync } from "node:fs";
import { App, TerraformStack } from "cdktf";
import { ChartSource, CrdAwareRelease, KubernetesObjects } from "../../src";

function build(stack: TerraformStack): unknown {
  if (existsSync("objects.yaml")) return new KubernetesObjects(stack, "set", { name: "set", files: ["objects.yaml"] });
  const valuesFiles = ["values.yaml"].filter(existsSync);
  return new CrdAwareRelease(stack, "web", { name: "web", chart: source(), valuesFiles });
}

function source(): ChartSource {
  if (existsSync("chart.tgz")) return ChartSource.fromArchive("chart.tgz");
  if (existsSync("chart")) return ChartSource.fromDirectory("chart");
  if (existsSync("values.yaml")) return ChartSource.fromDirectory(`${__dirname}/../../examples/quick-start/charts/web`);
  return ChartSource.fromRepository({ url: "http://127.0.0.1:1", name: "web", version: "1.0.0" });
}

const results = process.argv.slice(2).map((folder) => {
  process.chdir(folder);
  global.gc!();
  let message = "accepted";
  try {
    build(new TerraformStack(new App({ outdir: "out" }), "prod"));
  } catch (error) {
    message = (error as Error).message;
  }
  return { message, residentMib: process.resourceUsage().maxRSS / 1024 };
});
console.log(JSON.stringify(results));
