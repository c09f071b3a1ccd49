import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { AddressInfo } from "node:net";
import { join } from "node:path";
import { Cluster } from "./cluster";

const NODE = "stand-in";

/** A node that runs nothing. It writes the status that a test gives it, and serves the logs, on loopback. */
export interface Kubelet {
  /** Binds a Pod to the node, and reports on it. */
  report(pod: { metadata: { name: string; namespace: string } }, status: object, log?: string): Promise<void>;
  stop(): void;
}

export async function startKubelet(cluster: Cluster): Promise<Kubelet> {
  const logs = new Map<string, string>();
  const [cert, key] = ["crt", "key"].map((type) => readFileSync(join(cluster.folder, `apiserver.${type}`)));
  const server = createServer({ cert, key }, (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, "https://127.0.0.1");
    const [, , namespace, name] = pathname.split("/");
    const stamp = searchParams.has("timestamps") ? `${new Date().toISOString()} ` : "";
    const lines = logs.get(`${namespace}/${name}`)?.split("\n") ?? [];
    const tail = lines.slice(-Number(searchParams.get("tailLines")));
    response.end(tail.map((line) => `${stamp}${line}\n`).join(""));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const send = async (method: string, path: string, body: object): Promise<void> => {
    const answer = await cluster.request(method, `/api/v1/${path}`, body);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(answer.body)}`);
  };
  await send("POST", "nodes", {
    metadata: { name: NODE },
    status: {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
    },
  });
  return {
    async report({ metadata: { name, namespace } }, status, log = "") {
      logs.set(`${namespace}/${name}`, log);
      const path = `namespaces/${namespace}/pods/${name}`;
      await send("POST", `${path}/binding`, { metadata: { name }, target: { kind: "Node", name: NODE } });
      await send("PATCH", `${path}/status`, { status });
    },
    stop: () => server.close().closeAllConnections(),
  };
}
