import { readFileSync } from "node:fs";
import { fail } from "../../core/errors";
import { run } from "../../core/process";
import { flag, listOf, scalarText, struct, text } from "../../core/shapes";
import { asList, asText, omit } from "../../core/tree";
import { ValueMap, valueAt } from "../../core/value";
import { Access } from "../../kube/kubeconfig";

const EXEC = struct({
  apiVersion: text,
  command: text,
  args: listOf(scalarText),
  env: listOf(struct({ name: text, value: scalarText })),
  provideClusterInfo: flag,
});
const CREDENTIAL = struct({ status: struct({ token: text, clientCertificateData: text, clientKeyData: text }) });

/** What proves who is asking. */
export interface Login {
  readonly headers: Record<string, string | string[]>;
  readonly cert?: string;
  readonly key?: string;
}

/** Reads the files, or runs the exec plugin, that a kubeconfig's user names. */
export function logIn({ cluster, user }: Access): Login {
  const [cert, key] = [pemOf(user, "client-certificate"), pemOf(user, "client-key")];
  const token =
    asText(user.token) ||
    (user.tokenFile ? readFileSync(asText(user.tokenFile), "utf8").trim() : "") ||
    asText(valueAt(user, ["auth-provider", "config", "id-token"]));
  // As in client-go, a plugin is asked only when there is nothing else.
  const plugin = user.exec && !token && !user.username && !cert ? askPlugin(user, cluster) : undefined;
  const bearer = token || plugin?.token;
  const basic = user.username && `Basic ${Buffer.from(`${user.username}:${asText(user.password)}`).toString("base64")}`;
  const headers = {
    authorization: bearer ? `Bearer ${bearer}` : basic || "",
    "impersonate-user": asText(user.as),
    "impersonate-uid": asText(user["as-uid"]),
    "impersonate-group": asList(user["as-groups"]).map(asText),
  };
  return {
    headers: Object.fromEntries(Object.entries(headers).filter(([, value]) => value.length > 0)),
    cert: plugin?.clientCertificateData || cert,
    key: plugin?.clientKeyData || key,
  };
}

/** A certificate or key of a kubeconfig's entry, which has it inline or as a file. */
export function pemOf(entry: ValueMap, name: string): string | undefined {
  const data = asText(entry[`${name}-data`]);
  if (data) return Buffer.from(data, "base64").toString();
  return entry[name] ? readFileSync(asText(entry[name]), "utf8") : undefined;
}

function askPlugin(user: ValueMap, cluster: ValueMap): ReturnType<typeof CREDENTIAL.parse>["status"] {
  const { apiVersion, command, args, env, provideClusterInfo } = EXEC.parse(user.exec);
  const spec = { interactive: false, cluster: provideClusterInfo ? omit(cluster, "extensions") : undefined };
  const { ok, stdout, stderr } = run(command, args, {
    neededFor: "to log in to the cluster",
    env: {
      ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
    },
  });
  if (!ok) fail(`the exec plugin ${command} failed: ${stderr.trim()}`, "log in again, or check its settings");
  try {
    return CREDENTIAL.parse(JSON.parse(stdout)).status;
  } catch {
    // The parser's message would quote the output.
    return fail(`the exec plugin ${command} printed no ExecCredential`, "check its settings");
  }
}
