import { Api } from "./api";
import { Connection } from "./connections";
import { toKubeconfig } from "./kubeconfig";
import { startProxy } from "./proxy";
import { fail } from "../../core/errors";
import { at, JsonMap, keysOf, listAt, textAt, writeJson } from "../json";
import { Secrets } from "../mask/secrets";
import { Workspace } from "../workspace";

/** An open connection to one provider's cluster. */
export interface Target {
  readonly server: string;
  readonly api: Api;
  /** The kind of object in which Helm keeps releases there. */
  readonly storage: "secret" | "configmap";
  readonly settings: JsonMap;
  /** Points Helm at this cluster and at no other. */
  readonly helmEnv: NodeJS.ProcessEnv;
  readonly kubectlFlags: string[];
}

export async function openTarget(
  { access, settings }: Connection,
  workspace: Workspace,
  secrets: Secrets,
  folder: string,
): Promise<Target> {
  secrets.add([
    access.user.token,
    access.user.password,
    ...listAt(settings, "registries").map((one) => at(one, "password")),
  ]);
  const driver = textAt(settings, "helm_driver") || process.env.HELM_DRIVER || "secret";
  if (!/^(secret|configmap)s?$/i.test(driver)) {
    fail(`releases cannot be read from the Helm driver "${driver}"`, 'use "secret" or "configmap"');
  }
  const storage = /^secret/i.test(driver) ? "secret" : "configmap";
  const server = textAt(access.cluster, "server").replace(/\/\/[^/]*@/, "//");
  // kubectl would ask for a user name.
  if (keysOf(access.user).length === 0 && server.startsWith("https:")) {
    fail(`there are no credentials for the cluster at ${server}`, "give the provider some, or pass --kubeconfig");
  }
  const kubeconfig = workspace.file("kubeconfig", writeJson(toKubeconfig(access)));
  const api = await Api.connect(await startProxy(workspace, kubeconfig, folder), server);
  const overrides = Object.keys(process.env).filter((name) => /^HELM_(KUBE|NAMESPACE|DEBUG)/.test(name));
  const helmEnv: NodeJS.ProcessEnv = {
    ...Object.fromEntries(overrides.map((name) => [name, undefined])),
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: workspace.folder("discovery"),
    HELM_DRIVER: storage,
  };
  return { server, api, storage, settings, helmEnv, kubectlFlags: access.flags };
}
