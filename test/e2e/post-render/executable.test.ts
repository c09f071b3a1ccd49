import { chmodSync, cpSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { Resource } from "@cdktf/provider-null/lib/resource";
import { TerraformStack, TerraformVariable } from "cdktf";
import { release, watchScratch } from "./support";
import { PostRenderer } from "../../../src";
import { Terraform } from "../../../testbed/terraform";
import { chartYaml, configMap } from "../../support/charts";
import { tempFolder, under } from "../../support/files";
import { Project } from "../../support/project";

const CHART = under("chart", { "Chart.yaml": chartYaml(), "templates/config.yaml": configMap({ tag: "TAG" }) });
const tagOf = async (project: Project, name = "web") => (await project.get("configmap", name)).data.tag;

test("arguments and tokens arrive intact on create and on update", async () => {
  const project = await Project.create({
    ...CHART,
    "args.cjs": `#!/usr/bin/env node
      const args = Buffer.from(JSON.stringify(process.argv.slice(2))).toString("base64");
      process.stdout.write(require("node:fs").readFileSync(0, "utf8").replace("TAG", args));`,
  });
  const literals = [
    "",
    "a b",
    "$HOME `id` $(id) * ; '\"\\",
    "${x} %{y} {{z}} $${w}",
    "--help",
    "a\nb\r",
    "e\u0301😀",
    "007",
  ];
  const build = (stack: TerraformStack) => {
    new NullProvider(stack, "null");
    const text = new TerraformVariable(stack, "text", { type: "string" }).stringValue;
    const count = new TerraformVariable(stack, "size", { default: 12_000_000 }).numberValue;
    const { id } = new Resource(stack, "unknown", { triggers: { text } });
    const list = new TerraformVariable(stack, "list", { default: ["a b", "", "-c"] }).listValue;
    const args = [...literals, text, `--text=${text}\${x}`, `${count}`, id];
    release(project, stack, [PostRenderer.fromExecutable("args.cjs", { args })]);
    release(project, stack, [PostRenderer.fromExecutable("args.cjs", { args: list })], "listed");
  };
  const received = async (name: string) => JSON.parse(Buffer.from(await tagOf(project, name), "base64").toString());

  for (const text of ['"quoted", \\ $& (token 1)\n<two>\u0085\x7f', "null"]) {
    project.env.TF_VAR_text = text;
    await project.deploy(build);
    const id = /id += "(\d+)"/.exec(await project.terraform.run("state", "show", "null_resource.unknown"))![1];
    expect(await received("web")).toEqual([...literals, text, `--text=${text}\${x}`, "12000000", id]);
  }
  expect(await received("listed")).toEqual(["a b", "", "-c"]);
  await project.expectEmptyPlan();
});

test("listed files keep their places and run bits, in a copy of the stack alone, and editing one upgrades", async () => {
  const base = (tag: string) => ({
    "scripts/my base/kustomization.yaml": JSON.stringify({
      resources: ["all.yaml"],
      patches: [
        { target: { kind: "ConfigMap" }, patch: JSON.stringify([{ op: "add", path: "/data/tag", value: tag }]) },
      ],
    }),
  });
  const project = await Project.create({
    ...CHART,
    ...base("one"),
    "scripts/render.sh": '#!/bin/sh\ncd "$(dirname "$0")"\ncat >"my base/all.yaml"\n../tools/build "my base"\n',
    "tools/build": 'exec kustomize build "$1"\n',
  });
  chmodSync(join(project.folder, "tools/build"), 0o755);
  const renderer = PostRenderer.fromExecutable("scripts/render.sh", { files: ["scripts/my base", "tools/build"] });
  const build = (stack: TerraformStack) => release(project, stack, [renderer]);
  await project.deploy(build);
  expect(await tagOf(project)).toBe("one");

  project.write(base("two"));
  const { folder } = project.synth(build);
  const copy = tempFolder();
  cpSync(folder, copy, { recursive: true, filter: (path) => !path.endsWith(".terraform") });
  // An archive of the stack, as a remote runner gets it, has no run bits.
  const files = readdirSync(copy, { recursive: true, encoding: "utf8" }).map((path) => join(copy, path));
  for (const file of files) if (statSync(file).isFile()) chmodSync(file, 0o644);
  expect(readdirSync(join(project.folder, "scripts/my base"))).toEqual(["kustomization.yaml"]);
  for (const source of ["scripts", "tools", "cdktf.out"]) rmSync(join(project.folder, source), { recursive: true });

  const terraform = new Terraform(copy, project.env);
  expect(await terraform.apply()).toMatch(/\+ # scripts\/my base\/kustomization\.yaml \w+/);
  expect(await tagOf(project)).toBe("two");
  expect(await terraform.assertEmptyPlan()).toContain("No changes.");
});

test("releases that share a script do not share its scratch files", async () => {
  const meeting = tempFolder();
  // Each run waits until all three have written their file, so that they certainly overlap.
  const project = await Project.create({
    ...CHART,
    "slow.sh": `#!/bin/sh
      cat >all.yaml; echo "$2" >"$(dirname "$0")/mine"; touch "$1/$2"
      until [ "$(ls "$1" | wc -l)" -eq 3 ]; do sleep 0.1; done
      sed "s/TAG/$(cat mine)/" all.yaml`,
  });
  const leftovers = watchScratch(project);
  const names = ["one", "two", "three"];
  await project.deploy((stack) =>
    names.map((name) =>
      release(project, stack, [PostRenderer.fromExecutable("slow.sh", { args: [meeting, name] })], name),
    ),
  );

  expect(await Promise.all(names.map((name) => tagOf(project, name)))).toEqual(names);
  expect(leftovers()).toEqual([]);
  await project.expectEmptyPlan();
});

test("a program on PATH works; a failed upgrade shows its stderr without tokens, and the next apply recovers", async () => {
  const project = await Project.create({ ...CHART, "edit.sed": "s/TAG/edited/\n" });
  project.env.TF_VAR_secret = "hunter2";
  const build = (failing: boolean, last: string) => (stack: TerraformStack) => {
    const secret = new TerraformVariable(stack, "secret", { sensitive: true }).stringValue;
    const body = failing ? 'echo "cannot log in with $0" >&2; exit 7' : `sed s/edited/${last}/`;
    release(project, stack, [
      PostRenderer.fromExecutable("sed", { args: ["-f", "edit.sed"], files: ["edit.sed"] }),
      PostRenderer.fromExecutable("sh", { args: ["-c", body, `user:${secret}`] }),
    ]);
  };
  await project.deploy(build(false, "one"));

  const output = await project.failToDeploy(build(true, ""));
  expect(output).toContain(
    "postRenderers[1] (sh), step 2 of 2, failed: it ended with exit code 7: cannot log in with user:(token)",
  );
  expect(output).not.toContain("hunter2");
  expect(await tagOf(project)).toBe("one");

  await project.deploy(build(false, "two"));
  expect(await tagOf(project)).toBe("two");
  await project.expectEmptyPlan();
});
