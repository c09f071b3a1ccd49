import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, resolve } from "node:path";
import { fail } from "../../core/errors";
import { readUserFile } from "../../core/files";
import { at, isMap, Json, JsonMap, keysOf, listAt, mapAt, mapOf, omit, readYaml, textAt } from "../json";

const ENVIRONMENT: Record<string, string> = {
  host: "KUBE_HOST",
  username: "KUBE_USER",
  password: "KUBE_PASSWORD",
  insecure: "KUBE_INSECURE",
  tls_server_name: "KUBE_TLS_SERVER_NAME",
  client_certificate: "KUBE_CLIENT_CERT_DATA",
  client_key: "KUBE_CLIENT_KEY_DATA",
  cluster_ca_certificate: "KUBE_CLUSTER_CA_CERT_DATA",
  config_path: "KUBE_CONFIG_PATH",
  config_context: "KUBE_CTX",
  config_context_auth_info: "KUBE_CTX_AUTH_INFO",
  config_context_cluster: "KUBE_CTX_CLUSTER",
  token: "KUBE_TOKEN",
  proxy_url: "KUBE_PROXY_URL",
};
const FILE_KEYS: string[] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/** How to reach one cluster, as the two entries of a kubeconfig. */
export interface Access {
  readonly cluster: JsonMap;
  readonly user: JsonMap;
  /** The flags that point a user's kubectl at this cluster. */
  readonly flags: string[];
}

/**
 * What the Helm provider makes of its `kubernetes` settings and the environment, or nothing if they name no cluster.
 * Like the provider, it reads neither KUBECONFIG nor ~/.kube/config unless a setting names the file.
 */
export function accessOf(given: Json, env: NodeJS.ProcessEnv, folder: string): Access | undefined {
  const settings = mapOf(keysOf(ENVIRONMENT), (key) => at(given, key) ?? env[ENVIRONMENT[key]]);
  const text = (key: string): string | undefined => textAt(settings, key) || undefined;
  const encoded = (key: string): string | undefined => text(key) && Buffer.from(text(key)!).toString("base64");
  const named = env.KUBE_CONFIG_PATHS?.split(delimiter) ?? [];
  const paths = (named.some(Boolean) ? named : [text("config_path"), ...listAt(given, "config_paths")])
    .filter(Boolean)
    .map((path) => resolve(folder, String(path).replace(/^~(?=$|[\\/])/, homedir())));
  const base = fromFiles(
    paths,
    text("config_context"),
    text("config_context_cluster"),
    text("config_context_auth_info"),
  );

  const insecure = /^(1|t|true)$/i.test(String(settings.insecure));
  const secure = insecure || text("cluster_ca_certificate") || text("client_certificate");
  const host = text("host")?.replace(/^(?!\w+:\/\/)/, secure ? "https://" : "http://");
  const trust = insecure || text("cluster_ca_certificate");
  const cluster = overlay(
    trust
      ? omit(base.cluster, "certificate-authority", "certificate-authority-data", "insecure-skip-tls-verify")
      : base.cluster,
    {
      server: host,
      "insecure-skip-tls-verify": insecure || undefined,
      "certificate-authority-data": encoded("cluster_ca_certificate"),
      "tls-server-name": text("tls_server_name"),
      "proxy-url": at(base.cluster, "proxy-url") ?? text("proxy_url"),
    },
  );
  if (!cluster.server) return undefined;
  const user = overlay(base.user, {
    token: text("token"),
    username: text("username"),
    password: text("password"),
    "client-certificate-data": encoded("client_certificate"),
    "client-key-data": encoded("client_key"),
    exec: execOf(at(given, "exec"), folder),
  });
  return {
    cluster,
    user,
    flags: cluster.server === base.cluster.server && !text("config_context_cluster") ? base.flags : [],
  };
}

/** One context of some kubeconfig files, of which the first to define a name wins. */
export function fromFiles(paths: readonly string[], wanted?: string, cluster?: string, user?: string): Access {
  const files = paths
    .filter((path) => paths.length === 1 || existsSync(path))
    .map((path) => ({ path, content: readYaml(readUserFile(path, "the kubeconfig"), path)[0] }));
  const entry = (kind: string, name: Json): JsonMap | undefined => {
    for (const { path, content } of files) {
      const found = listAt(content, `${kind}s`).find((one) => String(at(one, "name")) === String(name));
      if (found) return withAbsolutePaths(mapAt(found, kind), dirname(path));
    }
    return undefined;
  };
  const name = wanted ?? files.map(({ content }) => at(content, "current-context")).find(Boolean);
  const context = entry("context", name);
  if (wanted && files.length > 0 && !context) {
    fail(`the context "${wanted}" is not in ${paths.join(", ")}`, "name one that is");
  }
  return {
    cluster: entry("cluster", cluster ?? context?.cluster) ?? {},
    user: entry("user", user ?? context?.user) ?? {},
    flags: context ? [...(paths.length === 1 ? ["--kubeconfig", paths[0]] : []), "--context", String(name)] : [],
  };
}

export function toKubeconfig({ cluster, user }: Access): Json {
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "stack", cluster }],
    users: [{ name: "stack", user }],
    contexts: [{ name: "stack", context: { cluster: "stack", user: "stack" } }],
    "current-context": "stack",
  };
}

function overlay(base: JsonMap, top: JsonMap): JsonMap {
  return mapOf(keysOf(base, top), (key) => at(top, key) ?? at(base, key));
}

function execOf(exec: Json, folder: string): Json {
  if (!at(exec, "command")) return undefined;
  return {
    apiVersion: at(exec, "api_version"),
    command: commandIn(folder, textAt(exec, "command")),
    args: listAt(exec, "args").map(String),
    env: Object.entries(mapAt(exec, "env")).map(([name, value]) => ({ name, value: String(value) })),
    interactiveMode: "Never",
  };
}

/** The entry is written to another folder, where its relative paths would lead nowhere. */
function withAbsolutePaths(entry: JsonMap, folder: string): JsonMap {
  return mapOf(keysOf(entry), (key) => {
    const value = entry[key];
    if (key === "exec" && isMap(value)) return { ...value, command: commandIn(folder, textAt(value, "command")) };
    return FILE_KEYS.includes(key) && value ? resolve(folder, String(value)) : value;
  });
}

function commandIn(folder: string, command: string): string {
  return /[\\/]/.test(command) ? resolve(folder, command) : command;
}
