import { cdktf, javascript, JsonFile } from "projen";

const DEV_FOLDERS = ["test", "testbed", "examples", "scripts", "bench"];

const project = new cdktf.ConstructLibraryCdktf({
  name: "cdktf-safe-helm",
  description:
    "Helm releases, CRDs and Argo CD objects for CDK for Terraform: what the code says is what the cluster gets",
  keywords: ["helm", "kubernetes", "terraform", "argo-cd", "crd"],
  author: "The cdktf-safe-helm authors",
  authorAddress: "https://github.com/cdktf-safe-helm",
  authorOrganization: true,
  repositoryUrl: "https://github.com/cdktf-safe-helm/cdktf-safe-helm.git",
  license: "Apache-2.0",
  defaultReleaseBranch: "main",

  projenrcTs: true,
  // Later versions of projen and jsii-rosetta need Node 22.
  projenVersion: "0.104.9",
  jsiiVersion: "~5.9.0",
  typescriptVersion: "~5.9.0",
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: "20.16.0",
  workflowNodeVersion: "20",

  cdktfVersion: "^0.21.0",
  constructsVersion: "^10.4.2",
  peerDeps: ["@cdktf/provider-helm@^12.1.2", "@cdktf/provider-kubernetes@^12.1.1", "@cdktf/provider-null@^11.0.1"],
  bin: { "cdktf-safe-helm": "lib/cli/main.js" },
  bundledDeps: ["diff@^8", "fastest-levenshtein@^1", "js-yaml@^4", "re2js@^2", "semver@^7", "tar@^7"],
  devDeps: ["@types/js-yaml@^4", "@types/semver@^7", "@types/node@^20", "fast-check@^4", "tsx@^4"],

  prettier: true,
  prettierOptions: { settings: { printWidth: 120 } },
  eslintOptions: { dirs: ["src"], devdirs: DEV_FOLDERS, prettier: true },
  // Jest is configured below; projen's own task would update snapshots.
  jest: false,
  sampleCode: false,
  depsUpgrade: false,
  pullRequestTemplate: false,
  githubOptions: { mergify: false, pullRequestLint: false },
  gitignore: ["/.tools/", "cdktf.out/", "*.tfstate*", ".terraform/"],
});

project.addDevDeps("jsii-rosetta@5.9.72", "jest@^30", "ts-jest@^29.4", "@types/jest@^30");
project.npmrc.addConfig("omit-lockfile-registry-resolved", "true");
project.tasks.addEnvironment("JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION", "20");
project.tasks.addEnvironment("CHECKPOINT_DISABLE", "1");

// Examples import the library by its name, as users do.
const paths = { "cdktf-safe-helm": ["../src/index.ts"] };
project.tsconfigDev.file.addOverride("compilerOptions.paths", paths);
for (const folder of DEV_FOLDERS.filter((one) => one !== "test")) {
  new JsonFile(project, `${folder}/tsconfig.json`, {
    obj: { extends: "../test/tsconfig.json", include: ["**/*.ts"] },
  });
}

const jest = {
  rootDir: "..",
  transform: { "\\.ts$": ["ts-jest", { tsconfig: "test/tsconfig.json", diagnostics: false }] },
  moduleNameMapper: { "^cdktf-safe-helm$": "<rootDir>/src/index.ts" },
  roots: ["<rootDir>/src", "<rootDir>/test"],
};
new JsonFile(project, "test/jest.unit.json", {
  marker: false,
  obj: { ...jest, testMatch: ["<rootDir>/test/unit/**/*.test.ts"], testTimeout: 60_000 },
});
new JsonFile(project, "test/jest.e2e.json", {
  marker: false,
  obj: {
    ...jest,
    testMatch: ["<rootDir>/test/e2e/**/*.test.ts"],
    testTimeout: 600_000,
    globalSetup: "<rootDir>/test/support/global-setup.ts",
    globalTeardown: "<rootDir>/test/support/global-teardown.ts",
  },
});
project.addTask("test:unit", { exec: "jest --config test/jest.unit.json", receiveArgs: true });
project.addTask("test:e2e", { exec: "jest --config test/jest.e2e.json", receiveArgs: true });
project.testTask.reset("tsx scripts/test.ts");

// CI must report, not repair; `npm run eslint -- --fix` repairs.
project.removeTask("eslint");
project.addTask("eslint", {
  exec: `eslint --ext .ts,.cjs --max-warnings 0 --no-error-on-unmatched-pattern src assets ${DEV_FOLDERS.join(" ")} .projenrc.ts`,
  env: { ESLINT_USE_FLAT_CONFIG: "false", NODE_NO_WARNINGS: "1" },
  receiveArgs: true,
});
// Heavy dependencies and optional providers are loaded on first use.
project.eslint!.addRules({ "@typescript-eslint/no-require-imports": "off" });
new JsonFile(project, "assets/tsconfig.json", {
  obj: {
    extends: "../tsconfig.json",
    compilerOptions: { allowJs: true, checkJs: true, noEmit: true, rootDir: "." },
    include: ["**/*.cjs"],
  },
});
project.addTask("typecheck", { steps: [{ exec: "tsc --noEmit" }, { exec: "tsc --project assets" }] });

project.synth();
