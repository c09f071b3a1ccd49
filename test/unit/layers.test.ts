import { join } from "node:path";
import { LegacyESLint } from "eslint/use-at-your-own-risk";
import { ROOT } from "../../testbed/tools";

const [LAYER, CYCLE, SYNTAX] = ["import/no-restricted-paths", "import/no-cycle", "no-restricted-syntax"];

// The project's own configuration, without the rules that would load the type checker.
const eslint = new LegacyESLint({
  cwd: ROOT,
  overrideConfig: {
    parserOptions: { projectService: false },
    rules: {
      "@typescript-eslint/no-floating-promises": "off",
      "@typescript-eslint/return-await": "off",
      "prettier/prettier": "off",
    },
  },
});

async function findings(file: string, code: string) {
  const [{ messages }] = await eslint.lintText(code, { filePath: join(ROOT, "src", file) });
  return messages.map(({ ruleId, message }) => [ruleId, message]);
}

test.each([
  ["core/new.ts", 'import { a } from "../kube/names";', "src/core may import only from itself"],
  ["kube/new.ts", 'export * from "../helm/release-size";', "src/kube may import only from core, itself"],
  ["helm/new.ts", 'import { a } from "../terraform/lazy";', "src/helm may import only from core, kube, itself"],
  ["terraform/new.ts", 'import { a } from "../delivery/options";', "src/terraform may import only"],
  ["delivery/new.ts", 'import { a } from "../argo/field";', "src/delivery may import only"],
  ["argo/new.ts", 'import { a } from "../constructs/helm-value";', "src/argo may import only"],
  ["constructs/new.ts", 'import { a } from "../runtime/post-render/pipe";', "src/constructs may import only"],
  ["runtime/new.ts", 'import { a } from "../terraform/lazy";', "src/runtime may import only"],
  ["cli/new.ts", 'import { a } from "../index";', "src/cli may import only"],
])("%s may not have %s", async (file, code, message) => {
  expect(await findings(file, code)).toEqual([[LAYER, expect.stringContaining(message)]]);
});

test.each([
  ["core/new.ts", 'import { Token } from "cdktf";'],
  ["kube/new.ts", 'import type { IConstruct } from "constructs";'],
  ["helm/new.ts", 'export { Release } from "@cdktf/provider-helm/lib/release";'],
  ["helm/new.ts", 'type Stack = import("cdktf").TerraformStack;'],
  ["runtime/new.ts", 'require("cdktf/lib/tokens");'],
  ["cli/new.ts", 'void import("cdktf");'],
])("%s may not reach a stack with %s", async (file, code) => {
  expect(await findings(file, code)).toEqual([[SYNTAX, expect.stringContaining("must work without a stack")]]);
});

test("a cycle is refused", async () => {
  expect(await findings("core/errors.ts", 'import { Files } from "./files";')).toEqual([
    [CYCLE, expect.stringContaining("Dependency cycle")],
  ]);
});

test.each([
  'import type { Files } from "./files";',
  'import { type Files } from "./files";',
  'import "./files";',
  'type Files = import("./files").Files;',
  'require("./files");',
])("a cycle cannot hide in %s", async (code) => {
  expect(await findings("core/errors.ts", code)).toContainEqual([SYNTAX, expect.stringContaining("a plain import")]);
});

test.each([
  ["helm/new.ts", 'import { a } from "../kube/names";\nrequire("semver");'],
  ["terraform/new.ts", 'import { Token } from "cdktf";\nimport { a } from "../helm/release-size";'],
  ["cli/new.ts", 'import { a } from "../helm/release-size";'],
])("%s may have %j", async (file, code) => {
  expect(await findings(file, code)).toEqual([]);
});
