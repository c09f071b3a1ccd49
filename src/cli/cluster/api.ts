import { Answer, Call } from "./proxy";
import { fail } from "../../core/errors";
import { memo } from "../../core/memo";
import { KubeObject, nameOf, namespaceOf } from "../compare/object";
import { at, Json, listAt, mapAt, textAt } from "../json";

/** The API server's answer to a write that it did not carry out. */
export interface DryRun {
  /** What it would have stored. */
  readonly object?: KubeObject;
  readonly status: number;
  readonly message: string;
}

/** A cluster's objects. It can read and make dry runs, and nothing else. */
export class Api {
  static async connect(call: Call, server: string): Promise<Api> {
    const answers = await Promise.all([call("/version"), call("/apis")]);
    const refused = answers.find(({ status }) => status !== 200);
    if (refused) {
      fail(`cannot reach the cluster at ${server}: ${messageOf(refused)}`, "check the network and the credentials");
    }
    const groups = listAt(answers[1].body, "groups").flatMap((group) => listAt(group, "versions"));
    const versions = ["v1", ...groups.map((one) => textAt(one, "groupVersion"))];
    return new Api(call, textAt(answers[0].body, "gitVersion"), versions);
  }

  private readonly discovered: Map<string, Promise<Json[]>> = new Map();

  private constructor(
    private readonly call: Call,
    readonly kubeVersion: string,
    private readonly groupVersions: string[],
  ) {}

  /** What Helm gives templates as `.Capabilities.APIVersions`. */
  async apiVersions(): Promise<string[]> {
    const kinds = this.groupVersions.map(async (version) =>
      // Like Helm, go on without an aggregated API that is down.
      (await this.resources(version).catch(() => [])).map((resource) => `${version}/${textAt(resource, "kind")}`),
    );
    return [...this.groupVersions, ...(await Promise.all(kinds)).flat()];
  }

  /** Nothing if the cluster does not serve the object's kind. */
  async isNamespaced(object: KubeObject): Promise<boolean | undefined> {
    return at(await this.resourceOf(object), "namespaced") as boolean | undefined;
  }

  async get(object: KubeObject): Promise<KubeObject | undefined> {
    const collection = await this.collectionOf(object);
    if (!collection || !nameOf(object)) return undefined;
    return (await this.read(`${collection}/${encodeURIComponent(nameOf(object))}`)) as KubeObject | undefined;
  }

  /** Nothing if it is not found. */
  async read(path: string): Promise<Json> {
    const answer = await this.call(path);
    if (answer.status === 404) return undefined;
    if (answer.status !== 200) {
      fail(`cannot read ${path}: ${messageOf(answer)}`, "check the credentials and their roles");
    }
    return answer.body;
  }

  /** Tries to create the object, or to put it in the place of `live`. */
  async dryRun(object: KubeObject, live?: KubeObject): Promise<DryRun> {
    const collection = await this.collectionOf(object);
    if (!collection) return { status: 404, message: "its kind is not served" };
    const metadata = { ...mapAt(object, "metadata"), resourceVersion: at(live, "metadata", "resourceVersion") };
    const answer = await this.call(live ? `${collection}/${encodeURIComponent(nameOf(object))}` : collection, {
      method: live ? "PUT" : "POST",
      body: { ...object, metadata },
    });
    const accepted = answer.status === 200 || answer.status === 201;
    return { object: accepted ? mapAt(answer.body) : undefined, status: answer.status, message: messageOf(answer) };
  }

  /** The name by which kubectl knows the object's kind without doubt. */
  async resourceName(object: KubeObject): Promise<string> {
    const [version, group] = textAt(object, "apiVersion").split("/").reverse();
    return textAt(await this.resourceOf(object), "name") + (group ? `.${version}.${group}` : "");
  }

  private async collectionOf(object: KubeObject): Promise<string | undefined> {
    const resource = await this.resourceOf(object);
    const namespace = at(resource, "namespaced") ? `/namespaces/${encodeURIComponent(namespaceOf(object))}` : "";
    return resource ? `${rootOf(textAt(object, "apiVersion"))}${namespace}/${textAt(resource, "name")}` : undefined;
  }

  private async resourceOf(object: KubeObject): Promise<Json> {
    const resources = await this.resources(textAt(object, "apiVersion"));
    return resources.find((one) => at(one, "kind") === object.kind && !textAt(one, "name").includes("/"));
  }

  private resources(version: string): Promise<Json[]> {
    return memo(this.discovered, version, async () =>
      this.groupVersions.includes(version) ? listAt(await this.read(rootOf(version)), "resources") : [],
    );
  }
}

function rootOf(apiVersion: string): string {
  return apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
}

function messageOf({ status, body }: Answer): string {
  return textAt(body, "message") || `status ${status}`;
}
