import { text } from "node:stream/consumers";
import { directTransport } from "./direct";
import { unseal } from "./seal";
import { fail } from "../../core/errors";
import { asText, childOf, Field } from "../../core/tree";
import { CALL_VARIABLE } from "../../helm/program-call";
import { providerAccess } from "../../helm/provider-access";
import { Storage, storageOf } from "../../helm/release/storage";
import { connect, KubeApi, Transport } from "../../kube/api";
import { serverOf } from "../../kube/kubeconfig";

/** What Terraform hands a program; see src/terraform/cluster-programs.ts. */
export interface Call<Request> {
  /** The Helm provider's settings. They may hold credentials. */
  readonly connection: Field;
  readonly request: Request;
}

export interface OpenCluster {
  readonly api: KubeApi;
  /** For what `api` cannot do. */
  readonly send: Transport;
  readonly storage: Storage;
}

/** Answers the call of a provisioner or a data source. What `handle` returns is a data source's result. */
export function serve<Request>(handle: (call: Call<Request>) => Promise<Record<string, string> | void>): void {
  runProgram(async () => {
    const result = await handle(await readCall<Request>());
    if (result) process.stdout.write(JSON.stringify(result));
  });
}

/** A failure prints its message, and ends the program without waiting for the other requests. */
export function runProgram(main: () => Promise<void>): void {
  main().catch((error: Error) => process.stderr.write(`${error.message}\n`, () => process.exit(1)));
}

/** Connects to the Helm provider's cluster, and never to another. */
export async function openCluster(connection: Field, wrap?: (send: Transport) => Transport): Promise<OpenCluster> {
  const access = providerAccess(childOf(connection, "kubernetes"), process.env, process.cwd());
  if (!access) fail("the provider's settings name no cluster", "give it a host or a configPath");
  const driver = asText(childOf(connection, "helm_driver")) || process.env.HELM_DRIVER || "secret";
  const storage = storageOf(driver);
  if (!storage) fail(`releases cannot be read from the Helm driver "${driver}"`, 'use "secret" or "configmap"');
  const send = directTransport(access);
  return { api: await connect(wrap?.(send) ?? send, serverOf(access)), send, storage };
}

async function readCall<Request>(): Promise<Call<Request>> {
  const given = process.env[CALL_VARIABLE];
  // An exec plugin must not inherit it.
  delete process.env[CALL_VARIABLE];
  if (given) return JSON.parse(given);
  const query: Record<string, string> = JSON.parse(await text(process.stdin));
  return {
    connection: JSON.parse(query.connection ?? unseal(query.sealed, query.pad)),
    request: JSON.parse(query.request),
  };
}
