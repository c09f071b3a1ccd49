import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { TerraformStack } from "cdktf";
import { FileTree, inFolder, tempFolder } from "./files";
import { synth, Synthesized } from "./synth";
import { ChartSource, SafeHelmRelease } from "../../src";
import { readArchive } from "../../src/helm/chart/archive";
import { LockEntry } from "../../src/helm/remote/lock-file";
import { isolatedEnv, Tools } from "../../testbed/tools";

/** What the library has told the user in this test. */
export const notices: string[] = [];

beforeEach(() => {
  notices.length = 0;
  const write = process.stderr.write.bind(process.stderr);
  const spy = jest.spyOn(process.stderr, "write");
  spy.mockImplementation((text) => {
    const notice = /^cdktf-safe-helm: (.*)\n$/.exec(String(text))?.[1];
    return notice ? notices.push(notice) > 0 : write(text);
  });
});
afterEach(() => jest.restoreAllMocks());

/** A user who only synthesizes: a project folder, and a home that holds the cache and Helm's settings. */
export class User {
  readonly folder: string;
  readonly env: NodeJS.ProcessEnv;

  /** Without `helm`, nothing at all is on PATH. */
  constructor(helm?: Tools, files: FileTree = {}) {
    this.folder = tempFolder({ "cdktf.json": "{}", ...files });
    this.env = { ...isolatedEnv(tempFolder()), PATH: helm?.bin ?? "/nonexistent", TMPDIR: tempFolder() };
    this.env.SAFE_HELM_CACHE = join(this.env.HOME!, "charts");
  }

  get lockFile(): string {
    return join(this.folder, "helm-charts.lock.json");
  }

  get locked(): LockEntry[] {
    return existsSync(this.lockFile) ? JSON.parse(readFileSync(this.lockFile, "utf8")).charts : [];
  }

  cachePath(digest: string): string {
    return join(this.env.SAFE_HELM_CACHE!, "sha256", `${digest}.tgz`);
  }

  emptyCache(): void {
    rmSync(this.env.SAFE_HELM_CACHE!, { recursive: true, force: true });
  }

  /** Synthesizes one release for each chart, with more environment variables. */
  synth(charts: ChartSource | ChartSource[], env: NodeJS.ProcessEnv = {}): Synthesized {
    const build = (stack: TerraformStack) =>
      [charts].flat().forEach((chart, index) => new SafeHelmRelease(stack, `r${index}`, { name: `r${index}`, chart }));
    return inFolder(this.folder, () => synth(this.folder, build), { ...this.env, ...env });
  }

  /** The message of a synth that must fail. */
  failure(charts: ChartSource | ChartSource[], env?: NodeJS.ProcessEnv): string {
    try {
      this.synth(charts, env);
    } catch (error) {
      return (error as Error).message;
    }
    throw new Error("The synth should have failed");
  }
}

/** The version and build of each `packagedChart` in what a release would install, such as `1.0.0 first`. */
export function staged({ folder, json }: Synthesized, release = "r0"): string[] {
  const files = readArchive(readFileSync(join(folder, json.resource.helm_release[release].chart)), release);
  const found = [...files.values()].map((content) => /version: "(.*)"\n {2}build: (.*)/.exec(content.toString()));
  return found.flatMap((match) => (match ? `${match[1]} ${match[2]}` : []));
}

/** The files below these folders that hold a password of the tests, as text or in the form that HTTP sends. */
export function filesWithSecret(login: string, ...folders: string[]): string[] {
  const forms = ["s3cret", Buffer.from(login).toString("base64")];
  return folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => join(folder, path)))
    .filter((path) => !path.includes(".terraform/providers") && statSync(path).isFile())
    .filter((path) => forms.some((form) => readFileSync(path).includes(form)));
}
