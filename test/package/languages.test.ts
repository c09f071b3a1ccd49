import { readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ExampleApp } from "./app";
import { consumer } from "./global-setup";
import { npmTool } from "./npm";
import { exec } from "../../testbed/exec";
import { installTools, ROOT } from "../../testbed/tools";
import { tempFolder } from "../support/files";
import { sharedCluster } from "../support/project";

const python = () => installTools("python=3.11", "python-jsii=1.85.0").bin;

/** Generates source from the installed package, and returns the folder that has one folder for each language. */
async function generate(pacmak: string, ...args: string[]): Promise<string> {
  const [cwd, output] = [join(consumer(), "node_modules", "cdktf-safe-helm"), tempFolder()];
  await exec(pacmak, ["--code-only", "--no-npmignore", "--outdir", output, ...args], { cwd, env: process.env });
  return output;
}

test("the source for Python, Java, Go and .NET generates, under the names that the guide gives", async () => {
  const pacmak = join(ROOT, "node_modules", ".bin", "jsii-pacmak");
  const output = await generate(pacmak, "--targets", "python", "java", "go", "dotnet");
  const expected = {
    "python/src/cdktf_safe_helm/__init__.py": "def from_directory(",
    "python/setup.py": '"name": "cdktf-safe-helm"',
    "java/src/main/java/io/github/cdktfsafehelm/ChartSource.java": "ChartSource fromDirectory(",
    "java/pom.xml": "<groupId>io.github.cdktf-safe-helm</groupId>",
    "go/cdktfsafehelm/ChartSource.go": "func ChartSource_FromDirectory(",
    "go/cdktfsafehelm/go.mod": "module github.com/cdktf-safe-helm/cdktf-safe-helm-go/cdktfsafehelm",
    "dotnet/Cdktf.SafeHelm/Cdktf/SafeHelm/ChartSource.cs": "Cdktf.SafeHelm.ChartSource FromDirectory(",
    "dotnet/Cdktf.SafeHelm/Cdktf.SafeHelm.csproj": "<PackageId>Cdktf.SafeHelm</PackageId>",
  };
  for (const [path, text] of Object.entries(expected)) expect(readFileSync(join(output, path), "utf8")).toContain(text);
  await exec(join(python(), "python3"), ["-m", "compileall", "-q", join(output, "python")], { env: {} });
});

test("the Python example deploys through the CDKTF CLI, and HelmValue.UNSET removes a default", async () => {
  // Bindings need the runtime of the generator's own version, and conda-forge has only this one.
  const output = await generate(await npmTool("jsii-pacmak@1.85.0", "jsii-pacmak"), "--recurse", "--targets", "python");
  const app = new ExampleApp("python", tempFolder());
  app.env.PYTHONPATH = join(output, "python", "src");
  // That runtime brings a Node.js of its own, which is too old.
  app.env.PATH = [onlyNode(), python(), app.env.PATH].join(delimiter);

  await app.deploy();

  const { data } = await sharedCluster().get("configmap", "api");
  expect(JSON.parse(data["settings.json"])).toEqual({
    workers: 3,
    debug: false,
    greeting: "Hello, ${USER}",
    region: "eu",
  });
  expect((await sharedCluster().get("configmap", "flags")).data).toEqual({ beta: "true" });
});

function onlyNode(): string {
  const bin = tempFolder();
  symlinkSync(process.execPath, join(bin, "node"));
  return bin;
}
