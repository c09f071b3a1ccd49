// A user's app, for tests that need synth in a process of its own: app.ts <outdir> <url> <chart>...
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { App, TerraformStack } from "cdktf";
import { ChartSource, SafeHelmRelease } from "../../../src";

const [outdir, url, ...names] = process.argv.slice(2);
const app = new App({ outdir });
const stack = new TerraformStack(app, "prod");
new HelmProvider(stack, "helm");
for (const name of names) {
  const chart = ChartSource.fromRepository({ url, name, version: "^1.0.0", username: "robot", passwordEnv: "SECRET" });
  new SafeHelmRelease(stack, name, { name, chart });
}
app.synth();
