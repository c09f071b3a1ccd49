import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { Access, accessOf, fromFiles } from "./kubeconfig";
import { fail } from "../../core/errors";
import { at, Json, JsonMap, keysOf, listAt, mapOf, same, textAt } from "../json";
import { Options } from "../options";
import { Evaluator } from "../terraform/evaluate";
import { Plan, Resource, withoutIndexes } from "../terraform/plan";
import { Terraform } from "../terraform/terraform";

const SETTINGS: string[] = [
  "helm_driver",
  "registries",
  "registry_config_path",
  "repository_config_path",
  "repository_cache",
];

/** One Helm provider of the stack. */
export interface Connection {
  readonly access: Access;
  /** Those of the provider's other settings that could be worked out. */
  readonly settings: JsonMap;
}

/** The key of each release's provider, such as `helm` or `helm.eu`. */
export async function providersOf(releases: readonly Resource[], terraform: Terraform): Promise<string[]> {
  const state = releases.every((one) => one.provider) ? undefined : await terraform.state();
  const recorded = new Map(
    listAt(state, "resources").map((one) => {
      const address = [at(one, "module"), at(one, "type"), at(one, "name")].filter(Boolean).join(".");
      const [, module, alias = ""] = /^(?:(.*)\.)?provider\["[^"]*"\](\.[\w-]+)?/.exec(textAt(one, "provider")) ?? [];
      return [withoutIndexes(address), `${module ? `${module}:` : ""}helm${alias}`];
    }),
  );
  return releases.map((one) => one.provider ?? recorded.get(withoutIndexes(one.movedFrom ?? one.address)) ?? "helm");
}

/** Works out each provider's cluster. Flags with no alias are for the only provider, or the only one that is in doubt. */
export async function connectionsOf(
  keys: readonly string[],
  options: Pick<Options, "kubeconfigs" | "contexts">,
  terraform: Terraform,
  plan: Plan,
): Promise<Connection[]> {
  const evaluator = new Evaluator(terraform, plan.json);
  const setting = async (key: string, name: string): Promise<Json> => {
    const planned = at(plan.json, "configuration", "provider_config", key, "expressions", name);
    if (key.includes(":")) return at(planned, "constant_value");
    const blocks = [at(terraform.stack.config, "provider", "helm")].flat();
    const tree =
      at(
        blocks.find((block) => (textAt(block, "alias") || "default") === aliasOf(key)),
        name,
      ) ?? null;
    // A saved plan is applied with the settings that it was made with.
    if (at(planned, "constant_value") !== undefined && !/[$%]\{/.test(JSON.stringify(tree))) {
      return at(planned, "constant_value");
    }
    for (const inStack of [false, true]) {
      const [first, second] = (await evaluator.evaluate(tree, inStack)) ?? [];
      if (same(first, second) && first !== undefined) return first;
    }
    return undefined;
  };
  const prefixes = keys.map((key) => `${aliasOf(key)}=`);
  const flag = (given: string[], key?: string): string | undefined => {
    const prefix = key ? `${aliasOf(key)}=` : "";
    const found = given.filter((one) => (prefixes.find((known) => one.startsWith(known)) ?? "") === prefix);
    return found.at(-1)?.slice(prefix.length);
  };
  const flagged = (key?: string): Access | undefined =>
    fromFlags(flag(options.kubeconfigs, key), flag(options.contexts, key));
  const configured = async (key: string): Promise<Access | undefined> => {
    const kubernetes = await setting(key, "kubernetes");
    return kubernetes === undefined ? undefined : accessOf(kubernetes, process.env, terraform.stack.folder);
  };

  const general = flagged();
  const found = await Promise.all(
    keys.map((key) => flagged(key) ?? (general && keys.length === 1 ? undefined : configured(key))),
  );
  if (general && found.filter((access) => !access).length !== 1 && keys.length > 0) {
    fail(
      "the stack has several Helm providers, and --kubeconfig or --context does not say which it is for",
      `put an alias first, as in --context ${prefixes.at(-1)}NAME (the aliases are ${keys.map(aliasOf).join(", ")})`,
    );
  }
  return Promise.all(
    keys.map(async (key, index) => {
      const access = found[index] ?? general;
      const prefix = keys.length > 1 ? prefixes[index] : "";
      if (!access) {
        fail(
          `cannot work out the cluster of the provider ${key}: its settings name none, or are known only after apply`,
          `pass --kubeconfig ${prefix}FILE and --context ${prefix}NAME`,
        );
      }
      const values = await Promise.all(SETTINGS.map((name) => setting(key, name)));
      return { access, settings: mapOf(SETTINGS, (name) => values[SETTINGS.indexOf(name)] ?? undefined) };
    }),
  );
}

function aliasOf(key: string): string {
  return key === "helm" ? "default" : key.replace(/^helm\./, "");
}

function fromFlags(kubeconfig: string | undefined, context: string | undefined): Access | undefined {
  if (!kubeconfig && !context) return undefined;
  const usual = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const paths = kubeconfig ? [kubeconfig] : usual.length > 0 ? usual : [join(homedir(), ".kube", "config")];
  const access = fromFiles(
    paths.map((path) => resolve(path)),
    context,
  );
  if (!keysOf(access.cluster).includes("server")) fail(`${paths.join(", ")} selects no cluster`, "pass --context");
  return access;
}
