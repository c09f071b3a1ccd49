import { gunzipSync } from "node:zlib";
import { Api } from "./api";
import { at, Json, listAt, textAt } from "../json";

/** One stored revision of a Helm release. */
export interface Revision {
  readonly number: number;
  readonly status: string;
  /** The Secret or ConfigMap that holds it. */
  readonly record: string;
  /** Whether something other than Terraform wrote it. */
  readonly manual: boolean;
  /** Helm's release, with its `manifest`, `hooks`, `config`, `chart` and `info`. */
  content(): Json;
}

/** A release's revisions, newest first. `storage` is `secret` or `configmap`. */
export async function historyOf(api: Api, storage: string, namespace: string, name: string): Promise<Revision[]> {
  const selector = encodeURIComponent(`owner=helm,name=${name}`);
  const list = await api.read(
    `/api/v1/namespaces/${encodeURIComponent(namespace)}/${storage}s?labelSelector=${selector}`,
  );
  const revisions = listAt(list, "items").map((item): Revision => {
    // A later revision rewrites this one's data and status, but its number stays with whoever created it.
    const creator = listAt(item, "metadata", "managedFields").find((entry) =>
      at(entry, "fieldsV1", "f:metadata", "f:labels", "f:version"),
    );
    let content: Json;
    return {
      number: Number(at(item, "metadata", "labels", "version")),
      status: textAt(item, "metadata", "labels", "status"),
      record: textAt(item, "metadata", "name"),
      manual: creator !== undefined && !textAt(creator, "manager").startsWith("terraform-provider-"),
      content: () => (content ??= decode(textAt(item, "data", "release"), storage)),
    };
  });
  return revisions.sort((a, b) => b.number - a.number);
}

/** The revision from which Helm works out an upgrade. */
export function currentOf(history: readonly Revision[]): Revision | undefined {
  if (history[0]?.status === "uninstalled") return undefined;
  return (
    history.find(({ status }) => status === "deployed") ?? history.find(({ status }) => !status.startsWith("pending"))
  );
}

function decode(data: string, storage: string): Json {
  const bytes = Buffer.from(storage === "secret" ? Buffer.from(data, "base64").toString() : data, "base64");
  return JSON.parse((bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString());
}
