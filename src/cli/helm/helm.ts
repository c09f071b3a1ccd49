import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail } from "../../core/errors";
import { Target } from "../cluster/target";
import { at, Json, JsonMap, listAt, textAt, writeJson } from "../json";
import { Outcome, Workspace } from "../workspace";

/** Why a release could not be rendered. The apply would stop for the same reason. */
export class RenderError extends Error {}

const NEEDED_FOR: string = "to render the releases";
const PATHS: Record<string, string> = {
  HELM_REGISTRY_CONFIG: "registry_config_path",
  HELM_REPOSITORY_CONFIG: "repository_config_path",
  HELM_REPOSITORY_CACHE: "repository_cache",
};

/** The `helm` on PATH, run in the stack's folder as the provider is. */
export class Helm {
  static async find(workspace: Workspace, folder: string): Promise<Helm> {
    const { stdout } = await workspace.run("helm", ["version", "--short"], { neededFor: NEEDED_FOR });
    const [major, minor] = (/v(\d+)\.(\d+)/.exec(stdout) ?? ["", "0", "0"]).slice(1).map(Number);
    if (major < 3 || (major === 3 && minor < 17)) fail(`helm is version ${major}.${minor}`, "install 3.17 or later");
    return new Helm(workspace, folder, major);
  }

  private constructor(
    readonly workspace: Workspace,
    readonly folder: string,
    readonly major: number,
  ) {}

  async run(args: string[], env: NodeJS.ProcessEnv, input?: string): Promise<string> {
    return outputOf(await this.workspace.run("helm", args, { neededFor: NEEDED_FOR, cwd: this.folder, env, input }));
  }

  /** The path of a release's chart, which is fetched first if it is remote. */
  async locate(attributes: JsonMap, target: Target): Promise<string> {
    const text = (name: string): string => textAt(attributes, name).trim();
    const [chart, repository] = [text("chart"), text("repository")];
    const isUrl = /^\w+:\/\//.test(repository);
    const isOci = `${repository}${chart}`.startsWith("oci://");
    const joined =
      repository && (isOci || (!isUrl && !chart.includes("/"))) ? `${repository.replace(/\/$/, "")}/${chart}` : chart;
    if (existsSync(resolve(this.folder, joined)) && !isOci) return resolve(this.folder, joined);
    if (/^\.?\.?\//.test(joined)) throw new RenderError(`the chart ${joined} is gone; synthesize and plan again`);

    const env: NodeJS.ProcessEnv = { ...target.helmEnv };
    for (const [name, setting] of Object.entries(PATHS)) {
      env[name] =
        textAt(target.settings, setting) ||
        process.env[setting.toUpperCase().replace(/^/, "HELM_")] ||
        process.env[name];
    }
    const options = (["ca_file", "cert_file", "key_file"] as const)
      .filter((name) => text(`repository_${name}`))
      .map((name) => `--${name.replace("_", "-")}=${text(`repository_${name}`)}`);
    const own = {
      url: joined,
      username: text("repository_username"),
      password: textAt(attributes, "repository_password"),
    };
    let reference = joined;
    if (isOci) {
      const logins = [...listAt(target.settings, "registries"), own].filter((login) => at(login, "password"));
      if (logins.length > 0) env.HELM_REGISTRY_CONFIG = this.workspace.file("registry.json", registryConfig(logins));
    } else if (isUrl) {
      // A private list of repositories keeps the password off the command line, and the user's own list as it is.
      env.HELM_REPOSITORY_CONFIG = this.workspace.path("repositories.yaml");
      env.HELM_REPOSITORY_CACHE = this.workspace.folder("repository");
      const login = own.password ? [`--username=${own.username}`, "--password-stdin"] : [];
      const passOn = attributes.pass_credentials ? ["--pass-credentials"] : [];
      await this.run(["repo", "add", "stack", repository, ...login, ...passOn, ...options], env, own.password);
      reference = `stack/${chart}`;
    }
    const folder = this.workspace.folder("chart");
    const version = text("version") ? [`--version=${text("version")}`] : attributes.devel ? ["--devel"] : [];
    await this.run(["pull", reference, `--destination=${folder}`, ...version, ...options], env);
    return join(folder, readdirSync(folder)[0]);
  }
}

export function outputOf({ ok, stdout, stderr }: Outcome): string {
  if (ok) return stdout;
  const message = stderr
    .replace(/^[^]*?^Error: ((INSTALLATION|UPGRADE) FAILED: )?/m, "")
    .replace(/^execution error at \(.*?\): /, "")
    .replace(/\s*Use --debug flag.*/, "");
  throw new RenderError(message.trim() || "it failed with no message");
}

function registryConfig(logins: Json[]): string {
  const auths = logins.map((login) => [
    textAt(login, "url")
      .replace(/^\w+:\/\//, "")
      .split("/")[0],
    { auth: Buffer.from(`${at(login, "username")}:${at(login, "password")}`).toString("base64") },
  ]);
  return writeJson({ auths: Object.fromEntries(auths) });
}
