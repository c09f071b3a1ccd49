import { once } from "node:events";
import { createServer } from "node:http";
import { AddressInfo } from "node:net";

/** The API group through which a template reports to the test: the kind is the event, and the name its text. */
export const REPORTS = "reports.test/v1";
const EVENTS = ["Begin", "Failure", "Output"] as const;

export interface Listener {
  /** The objects that `lookup` finds now. */
  objects(): readonly any[];
  report(event: (typeof EVENTS)[number], text: string): void;
  lookedUp(what: string): void;
}

/**
 * As much of an API server as Helm's `lookup` needs. The real function runs, so what it finds has the types that it
 * has in a cluster, such as int64 for a whole number. A kind of which there is no object is found empty.
 */
export async function startLookupServer(listener: Listener) {
  function answer(url: string): object | undefined {
    const [, apiVersion, namespace, kind, name] =
      /^\/(?:api\/(?=v1)|apis\/)(v1|[^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?(?:\/(\w+)(?:\/(.+))?)?$/.exec(url) ?? [];
    const objects = listener.objects().filter((one) => one.apiVersion === apiVersion);
    if (apiVersion && !kind) {
      const kinds = apiVersion === REPORTS ? EVENTS : [...new Set(objects.map((one) => one.kind))];
      const namespaced = (of: string) => objects.some((one) => one.kind === of && one.metadata.namespace);
      const resources = kinds.map((one) => ({ name: one, kind: one, namespaced: namespaced(one) }));
      return { kind: "APIResourceList", apiVersion: "v1", groupVersion: apiVersion, resources };
    }
    if (apiVersion === REPORTS) {
      return void listener.report(kind as any, Buffer.from(name.slice(1), "base64url").toString());
    }
    if (!kind) return undefined;
    listener.lookedUp([apiVersion, kind, namespace, name].filter(Boolean).join(" "));
    const items = objects.filter((one) => one.kind === kind && (!namespace || one.metadata.namespace === namespace));
    if (name) return items.find((one) => one.metadata.name === decodeURIComponent(name));
    return { apiVersion, kind: `${kind}List`, metadata: {}, items };
  }

  const server = createServer({ maxHeaderSize: 2 ** 26 }, (request, response) => {
    const body = answer(request.url!.split("?")[0]);
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(body ?? { kind: "Status", apiVersion: "v1", reason: "NotFound", code: 404 }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const kubeconfig = JSON.stringify({
    clusters: [{ name: "stub", cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } }],
    contexts: [{ name: "stub", context: { cluster: "stub" } }],
    "current-context": "stub",
  });
  return { kubeconfig, stop: () => void server.close() };
}
