import { randomBytes } from "node:crypto";
import { request, RequestOptions } from "node:http";
import { text } from "node:stream/consumers";
import { fail } from "../../core/errors";
import { Transport } from "../../kube/api";
import { httpTransport } from "../../kube/http";
import { Workspace } from "../workspace";

const MAX_SOCKET_PATH: number = 100;

/**
 * Reaches a cluster through `kubectl proxy`, which knows every kind of login and runs an exec plugin only once. It
 * listens on a socket in the private folder; where there can be none, on loopback behind a path that nobody can guess.
 */
export async function startProxy(workspace: Workspace, kubeconfig: string, cwd: string): Promise<Transport> {
  const socketPath = workspace.path("api");
  const useSocket = process.platform !== "win32" && socketPath.length < MAX_SOCKET_PATH;
  const prefix = `/${randomBytes(16).toString("hex")}`;
  const args = [`--kubeconfig=${kubeconfig}`, `--api-prefix=${prefix}/`, "--append-server-path", "--reject-paths=^$"];
  const child = await workspace.start(
    "kubectl",
    ["proxy", ...args, useSocket ? `--unix-socket=${socketPath}` : "--port=0"],
    {
      neededFor: "to read the cluster",
      cwd,
    },
  );
  const errors = text(child.stderr);
  const greeting = await new Promise<string>((resolve) =>
    child.stdout
      .setEncoding("utf8")
      .once("data", resolve)
      .once("end", () => resolve("")),
  );
  if (!greeting.startsWith("Starting to serve")) {
    fail(`kubectl cannot use the connection: ${(await errors).trim()}`, "check the provider's settings");
  }
  const address: RequestOptions = useSocket
    ? { socketPath }
    : { host: "127.0.0.1", port: /:(\d+)\s*$/.exec(greeting)?.[1] };
  return httpTransport((options) => request({ ...options, ...address, path: prefix + options.path }));
}
