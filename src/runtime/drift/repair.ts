import { gzipSync } from "node:zlib";
import { parseJson, stringifyJson } from "../../core/json";
import { asMap, asText, childOf, equal, withFields } from "../../core/tree";
import { DriftRules } from "../../helm/release/drift-rules";
import { History, readHistory, Revision } from "../../helm/release/history";
import { PREPARED } from "../../helm/release/marker";
import { withNamespaces } from "../../helm/release/objects";
import { unpackRecord } from "../../helm/release/record";
import { UpgradeRequest } from "../../helm/release/watched";
import { KubeApi } from "../../kube/api";
import { annotationsOf, labelsOf, withMetadata } from "../../kube/metadata";
import { KubeObject } from "../../kube/object";
import { KubeWriter } from "../../kube/writer";
import { OpenCluster } from "../cluster/serve";

/** What to change in a revision's record. */
export interface RecordEdit {
  readonly status?: string;
  readonly manifest?: string;
  /** The value of the annotation `PREPARED`. It is removed if there is none. */
  readonly prepared?: string;
}

/** One release in its cluster, for the steps around its upgrade. */
export class Repair {
  readonly api: KubeApi;
  readonly writer: KubeWriter;
  readonly rules: DriftRules;

  constructor(
    private readonly cluster: OpenCluster,
    readonly request: UpgradeRequest,
  ) {
    this.api = cluster.api;
    this.writer = new KubeWriter(cluster.api, cluster.send);
    this.rules = request.release.rules;
  }

  history(): Promise<History> {
    return readHistory(this.api, this.cluster.storage, this.request.release);
  }

  /** An object of a manifest, in the namespace that Helm gives it. */
  async placed(object: KubeObject): Promise<KubeObject> {
    return (await withNamespaces(this.api, [object], this.request.release.namespace))[0];
  }

  /** It does nothing to a revision whose status has changed since it was read, as Helm is then at work. */
  editRecord(revision: Revision, { status = revision.status, manifest, prepared }: RecordEdit): Promise<void> {
    const inSecret = this.cluster.storage === "secret";
    return this.writer.update(revision.stored, async (stored) => {
      if (labelsOf(stored).status !== revision.status) return undefined;
      const packed = asText(childOf(stored.data, "release"));
      const old = asMap(parseJson(unpackRecord(inSecret ? atob(packed) : packed), "a release's record"));
      const record = withFields(old, { manifest: manifest ?? old.manifest, info: withFields(old.info, { status }) });
      const repacked = (): string => gzipSync(stringifyJson(record), { level: 9 }).toString("base64");
      const release = equal(record, old) ? packed : inSecret ? btoa(repacked()) : repacked();
      const annotations = withFields(annotationsOf(stored), { [PREPARED]: prepared });
      return withMetadata({ ...stored, data: { release } }, { annotations, labels: { ...labelsOf(stored), status } });
    });
  }
}
