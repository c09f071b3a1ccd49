import { randomBytes } from "node:crypto";
import { IncomingMessage, request, RequestOptions } from "node:http";
import { text } from "node:stream/consumers";
import { fail } from "../../core/errors";
import { Json, readJson, writeJson } from "../json";
import { limit } from "../limit";
import { Workspace } from "../workspace";

const TIMEOUT_MILLISECONDS: number = 60_000;
const MAX_SOCKET_PATH: number = 100;

export interface Answer {
  /** 0 if there was no answer. */
  readonly status: number;
  readonly body: Json;
}

/** Reads from the API server. With a method and a body, it asks for a dry run of that write. */
export type Call = (path: string, write?: { method: "POST" | "PUT"; body: Json }) => Promise<Answer>;

/**
 * Reaches a cluster through `kubectl proxy`, which knows every kind of login and runs an exec plugin only once. It
 * listens on a socket in the private folder; where there can be none, on loopback behind a path that nobody can guess.
 */
export async function startProxy(workspace: Workspace, kubeconfig: string, cwd: string): Promise<Call> {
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

  const slots = limit(16);
  const send: Call = async (path, write) => {
    const options: RequestOptions = {
      ...address,
      method: write?.method,
      path: prefix + path + (write ? "?dryRun=All&fieldValidation=Ignore" : ""),
      headers: { accept: "application/json", "content-type": "application/json" },
      signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(options, resolve)
        .on("error", reject)
        .end(write && writeJson(write.body)),
    );
    const content = await text(response);
    return {
      status: response.statusCode!,
      body: content.startsWith("{") ? readJson(content) : { message: content.trim() },
    };
  };
  return (path, write) =>
    slots(() => send(path, write).catch((error) => ({ status: 0, body: { message: error.message } })));
}
