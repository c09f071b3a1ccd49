import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fail } from "../../core/errors";
import { listOf, Parsed, struct, text } from "../../core/shapes";
import { childOf, equal, Field } from "../../core/tree";
import { providerAccess } from "../../helm/provider-access";
import { Access, readKubeconfigs } from "../../kube/kubeconfig";
import { StackOptions } from "../stack-options";
import { Evaluator } from "../terraform/evaluate";
import { Plan, Resource, withoutIndexes } from "../terraform/plan";
import { Terraform } from "../terraform/terraform";

const SETTINGS = {
  helm_driver: text,
  registries: listOf(struct({ url: text, username: text, password: text })),
  registry_config_path: text,
  repository_config_path: text,
  repository_cache: text,
};
const PROVIDER_SETTINGS = struct(SETTINGS);
export type ProviderSettings = Parsed<typeof PROVIDER_SETTINGS>;

/** One Helm provider of the stack. */
export interface Connection {
  readonly access: Access;
  /** Those of the provider's other settings that could be worked out. */
  readonly settings: ProviderSettings;
}

/** The key of each release's provider, such as `helm` or `helm.eu`. */
export async function providersOf(releases: readonly Resource[], terraform: Terraform): Promise<string[]> {
  const state = releases.every((one) => one.provider) ? undefined : await terraform.state();
  const recorded = new Map(
    (state?.resources ?? []).map((one) => {
      const address = [one.module, one.type, one.name].filter(Boolean).join(".");
      const [, module, alias = ""] = /^(?:(.*)\.)?provider\["[^"]*"\](\.[\w-]+)?/.exec(one.provider) ?? [];
      return [withoutIndexes(address), `${module ? `${module}:` : ""}helm${alias}`];
    }),
  );
  return releases.map((one) => one.provider ?? recorded.get(withoutIndexes(one.movedFrom ?? one.address)) ?? "helm");
}

/** Works out each provider's cluster. Flags with no alias are for the only provider, or the only one that is in doubt. */
export async function connectionsOf(
  keys: readonly string[],
  options: Pick<StackOptions, "kubeconfigs" | "contexts">,
  terraform: Terraform,
  plan: Plan,
): Promise<Connection[]> {
  const setting = (key: string, name: string): Promise<Field> => settingOf(terraform, plan, key, name);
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
    return kubernetes === undefined ? undefined : providerAccess(kubernetes, process.env, terraform.stack.folder);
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
      const entries = Object.keys(SETTINGS).map(async (name) => [name, await setting(key, name)]);
      return { access, settings: PROVIDER_SETTINGS.parse(Object.fromEntries(await Promise.all(entries))) };
    }),
  );
}

/** A setting of a provider: `null` if it is not set, and nothing if it cannot be known before the apply. */
async function settingOf(terraform: Terraform, plan: Plan, key: string, name: string): Promise<Field> {
  const constant = plan.json.configuration.provider_config.get(key)?.expressions.get(name)?.constant_value;
  if (key.includes(":")) return constant;
  const block = terraform.stack.config.provider.helm.find(({ alias }) => (alias || "default") === aliasOf(key));
  const tree = childOf(block, name) ?? null;
  // A saved plan is applied with the settings that it was made with.
  if (constant !== undefined && !/[$%]\{/.test(JSON.stringify(tree))) return constant;
  for (const inStack of [false, true]) {
    const [first, second] = (await new Evaluator(terraform, plan.json).evaluate(tree, inStack)) ?? [];
    if (equal(first, second) && first !== undefined) return first;
  }
  return undefined;
}

function aliasOf(key: string): string {
  return key === "helm" ? "default" : key.replace(/^helm\./, "");
}

function fromFlags(kubeconfig: string | undefined, context: string | undefined): Access | undefined {
  if (!kubeconfig && !context) return undefined;
  const usual = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const paths = kubeconfig ? [kubeconfig] : usual.length > 0 ? usual : [join(homedir(), ".kube", "config")];
  const access = readKubeconfigs(
    paths.map((path) => resolve(path)),
    { context },
  );
  if (!("server" in access.cluster)) fail(`${paths.join(", ")} selects no cluster`, "pass --context");
  return access;
}
