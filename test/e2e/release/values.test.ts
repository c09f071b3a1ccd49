import { join } from "node:path";
import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { Release } from "@cdktf/provider-helm/lib/release";
import { App, Fn, Lazy, TerraformResource, TerraformStack, Token } from "cdktf";
import fc from "fast-check";
import { ChartSource, HelmValue, SafeHelmRelease } from "../../../src";
import { Terraform } from "../../../testbed/terraform";
import { chartYaml, configMap, echoChart, echoed } from "../../support/charts";
import { under } from "../../support/files";
import { Project } from "../../support/project";
import { variable, web } from "../../support/release";

const valuesOf = async (project: Project, name = "web") => echoed(await project.get("configmap", name));

/** A value that is unknown until the apply. */
function late(stack: TerraformStack, id: string, input: unknown) {
  const resource = new TerraformResource(stack, id, { terraformResourceType: "terraform_data" });
  resource.addOverride("input", input);
  return resource;
}

test("seeded random values, and tokens among them, come back exactly", async () => {
  const pieces = [
    "$",
    "%",
    "{",
    "}",
    "${",
    "%{",
    "$${",
    "{{",
    "\\",
    '"',
    "'",
    "\n",
    "\r",
    "\t",
    " ",
    "#",
    ": ",
    "- ",
    ".",
    ",",
    "=",
    "[0]",
  ];
  const words = [
    "true",
    "null",
    "~",
    "007",
    "1.10",
    "1e3",
    "0x1F",
    "y",
    "off",
    "<<",
    "2001-01-01",
    "e\u0301",
    "\u212b",
    "\u0085",
    "\u2028",
    "\ufeff",
    "\0",
    "😀",
    "__proto__",
    "---",
  ];
  const sendable = (text: string) => !/[\x7f-\x84\x86-\x9f\ufffe\uffff]|\x85---[ \x85]/.test(text);
  const text = fc.oneof(
    fc.array(fc.constantFrom(...pieces, ...words, "a"), { maxLength: 6 }).map((parts) => parts.join("")),
    fc.string({ unit: "binary", maxLength: 8 }).filter(sendable),
  );
  const float = fc
    .double({ noNaN: true, min: -1e15, max: 1e15 })
    .filter((one) => !Object.is(one, -0) && !Token.isUnresolved(one));
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, text, float, fc.maxSafeInteger(), fc.boolean(), fc.constant(null)),
      fc.array(tie("tree"), { maxLength: 4 }),
      fc.dictionary(
        text.filter((key) => !key.includes("\x85")),
        tie("tree"),
        { maxKeys: 4 },
      ),
    ),
  }));
  const trees = [...fc.sample(tree, { seed: 20, numRuns: 600 }), { ["\u0301".repeat(300)]: 1 }];
  const around = fc.sample(fc.tuple(text, text), { seed: 21, numRuns: 150 });
  const tokenText = 'a"\\\n\u0085${b}';

  const project = await Project.create(under("chart", echoChart()));
  project.env.TF_VAR_text = tokenText;
  await project.deploy(
    web(project, (stack) => {
      const token = variable(stack, "text", "").stringValue;
      const beside = around.map(([before, after]) => before + token + after);
      return { values: { trees, beside }, sensitiveValues: { secretTrees: trees, secretBeside: beside } };
    }),
  );

  const beside = around.map(([before, after]) => before + tokenText + after);
  const expected = JSON.parse(JSON.stringify({ trees, beside, secretTrees: trees, secretBeside: beside }));
  expect(await valuesOf(project)).toEqual(expected);
  await project.expectEmptyPlan();
});

test("files, values, set and secrets merge in that order; null and removal restore or drop defaults", async () => {
  const project = await Project.create({
    ...under(
      "chart",
      echoChart({ "values.yaml": "keep: default\ndrop: default\nunset: {a: 1}\nnested: {a: 1, b: 2}" }),
    ),
    "one.yaml": "a: one\nb: one\nc: one\nd: one\ne: one\nlist: [{port: 1}, {port: 2}]\nmap: {x: 1}",
    "two.yaml": "b: two\nc: two\nd: two\ne: two\nmap: {z: 2}",
  });
  await project.deploy(
    web(project, {
      valuesFiles: ["one.yaml", "two.yaml"],
      values: {
        c: "values",
        d: "values",
        e: "values",
        keep: undefined,
        drop: null,
        unset: HelmValue.UNSET,
        nested: { b: null },
      },
      set: { d: "set", e: "set", "list[1].port": 3 },
      sensitiveValues: { e: "secret" },
    }),
  );
  expect(await valuesOf(project)).toEqual({
    ...{ a: "one", b: "two", c: "values", d: "set", e: "secret" },
    ...{ keep: "default", nested: { a: 1 }, list: [{ port: 1 }, { port: 3 }], map: { x: 1, z: 2 } },
  });

  await project.deploy(web(project));
  expect(await valuesOf(project)).toEqual({
    keep: "default",
    drop: "default",
    unset: { a: 1 },
    nested: { a: 1, b: 2 },
  });
  await project.expectEmptyPlan();
});

test("large integers print whole, wherever they come from", async () => {
  const printed = configMap({ printed: "{{ print .Values.all | quote }}" });
  const project = await Project.create({
    ...under("chart", { "Chart.yaml": chartYaml(), "templates/config.yaml": printed }),
    "big.yaml": "all: {file: 9007199254740993, replaced: 5000000, under: {kept: 6000000, lost: 7000000}}",
  });
  await project.deploy(
    web(project, (stack) => ({
      valuesFiles: ["big.yaml"],
      values: {
        all: {
          "a.b,c": [-10000000, 1.5],
          bigint: 2n ** 62n + 1n,
          late: late(stack, "late", 30000000).getNumberAttribute("output"),
          list: Token.asNumberList(variable(stack, "list", [1, 40000000]).value),
          map: Fn.jsondecode(variable(stack, "map", '{"x.y": 50000000, "text": "60000000"}').stringValue),
          under: variable(stack, "under", { lost: "won" }).value,
        },
      },
      sensitiveValues: { all: { replaced: "text", secret: 20000000 } },
    })),
  );
  expect((await project.get("configmap", "web")).data.printed).toBe(
    "map[a.b,c:[-10000000 1.5] bigint:4611686018427387905 file:9007199254740993 late:30000000 list:[1 40000000] " +
      "map:map[text:60000000 x.y:50000000] replaced:text secret:20000000 under:map[kept:6000000 lost:won]]",
  );
  await project.expectEmptyPlan();
});

test("tokens of every type keep it, also from another stack, and merge with literal maps", async () => {
  const project = await Project.create(under("chart", echoChart()));
  project.within(() => {
    const app = new App({ outdir: join(project.folder, "cdktf.out") });
    const source = new TerraformStack(app, "source");
    const data = late(source, "data", { text: "007", count: 3, on: false, list: ["a", "b"], map: { k: 1.5 } });
    const stack = new TerraformStack(app, "prod");
    new HelmProvider(stack, "helm", { kubernetes: { configPath: project.cluster.kubeconfig } });
    const [text, count] = [data.getStringAttribute("output.text"), data.getNumberAttribute("output.count")];
    web(project, {
      values: {
        text,
        count,
        on: data.getBooleanAttribute("output.on"),
        list: data.getListAttribute("output.list"),
        map: data.getAnyMapAttribute("output.map"),
        mixed: `\${HOME}/${text}-${count}$${text}`,
        countAsText: `${count}`,
        [`key-${text}`]: Fn.upper("x"),
        lazy: Lazy.anyValue({ produce: () => ({ nested: [count, 'say "hi"'] }) }),
      },
      set: { "map.added": true },
    })(stack);
    app.synth();
  });
  await new Terraform(join(project.folder, "cdktf.out/stacks/source"), project.env).apply();
  await project.terraform.apply();

  expect(await valuesOf(project)).toEqual({
    ...{ text: "007", count: 3, on: false, list: ["a", "b"], map: { k: 1.5, added: true } },
    ...{ mixed: "${HOME}/007-3$007", countAsText: "3", "key-007": "X", lazy: { nested: [3, 'say "hi"'] } },
  });
  await project.expectEmptyPlan();
});

test("a chart whose default annotation is a boolean fails as a plain release, and installs here", async () => {
  const project = await Project.create(
    under("chart", {
      "Chart.yaml": chartYaml(),
      "values.schema.json": JSON.stringify({ properties: { metrics: {} }, additionalProperties: false }),
      "values.yaml": "metrics:\n  annotations:\n    prometheus.io/scrape: true\n    prometheus.io/port: 9113\n",
      "templates/config.yaml":
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n  annotations: {{ toJson .Values.metrics.annotations }}",
    }),
  );
  const plain = (stack: TerraformStack) =>
    new Release(stack, "web", { name: "web", namespace: project.namespace, chart: join(project.folder, "chart") });
  expect(await project.failToDeploy(plain)).toMatch(/cannot unmarshal (bool|number)/);

  await project.deploy(web(project));
  expect((await project.get("configmap", "web")).metadata.annotations).toMatchObject({
    "prometheus.io/scrape": "true",
    "prometheus.io/port": "9113",
  });
  await project.expectEmptyPlan();
});

test("values files give what helm -f gives for a clean file, however they were saved", async () => {
  const clean = [
    "base: &base {a: 1, b: [x]}",
    "before: {<<: *base, a: 2}",
    "after: {a: 2, <<: *base}",
    "several: {<<: [{a: 3}, *base]}",
    "scalars: [on, No, y, ~, 0755, 0o17, 089, 0x1F, 0b11, 1_000, 1.10, 1e3, .5, 12:30, 2001-01-01, 12e4567, +7, '007', !!str 1, <<]",
    "keys: {on: 1, 7: 2, 1.50: 3}",
    "twice: 1",
    "twice: 2",
    "text: |",
    "  é ${HOME}",
    "  two",
    "",
  ].join("\n");
  const utf16 = Buffer.from(`\ufeff${clean}`, "utf16le");
  const project = await Project.create({ ...under("chart", echoChart()), clean });
  await project.helm("install", "reference", join(project.folder, "chart"), "--values", join(project.folder, "clean"));
  const expected = await valuesOf(project, "reference");
  const saved = {
    bom: `\ufeff${clean}`,
    crlf: clean.replaceAll("\n", "\r\n"),
    utf16le: utf16,
    utf16be: Buffer.from(utf16).swap16(),
    json: JSON.stringify(expected, null, "\t"),
  };
  project.write({ ...saved, empty: "", comments: "# nothing\n---\n" });
  const names = ["clean", ...Object.keys(saved)];
  await project.deploy((stack) =>
    names.map((name) => {
      const chart = ChartSource.fromDirectory("chart");
      return new SafeHelmRelease(stack, name, {
        name,
        namespace: project.namespace,
        chart,
        valuesFiles: ["empty", name, "comments"],
      });
    }),
  );

  expect(expected.scalars.slice(0, 5)).toEqual([true, false, true, null, 493]);
  for (const name of names) expect([name, await valuesOf(project, name)]).toEqual([name, expected]);
  await project.expectEmptyPlan();
});
