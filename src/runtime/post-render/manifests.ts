// Kustomize and Helm read the same YAML differently: Kustomize refuses a repeated key, takes `yes` for a string and
// rewrites `2024-01-31` as a timestamp, in unpatched objects too. So it is given JSON, which has only one reading.
import { Value, ValueMap } from "../../core/value";
import { isNumberText, parseYamlForRewrite } from "../../core/yaml";

// JSON leaves these raw, and YAML takes them for line breaks or marks.
const NOT_YAML: RegExp = /[\u2028\u2029\ufeff]/g;
// However these are written, Kustomize fails on them or turns them into a space.
const UNSUPPORTED: RegExp = /[\x7f-\x9f\ufffe\uffff]/;
const LOCAL_CONFIG: string = "config.kubernetes.io/local-config";

/** A rendered object, as a message lists it. */
export interface ObjectName {
  readonly kind: string;
  readonly name: string;
}

/** Data as JSON that Kustomize reads, as YAML, to the same data. */
export function kustomizeJson(value: unknown): string {
  if (isNumberText(value)) return String(value);
  if (Array.isArray(value)) return `[${value.map(kustomizeJson).join(", ")}]`;
  if (typeof value === "object" && value !== null) {
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${entries.map(([key, item]) => `${kustomizeJson(key)}: ${kustomizeJson(item)}`).join(", ")}}`;
  }
  if (typeof value === "string" && UNSUPPORTED.test(value)) {
    throw new Error("a manifest or a patch holds a control character that Kustomize cannot keep; encode it as base64");
  }
  return JSON.stringify(value).replace(NOT_YAML, (one) => `\\u${one.charCodeAt(0).toString(16)}`);
}

/** The manifests for Kustomize. `namespace` is for the objects that name none, which it would look for in `default`. */
export function readManifests(manifests: Buffer, namespace?: string): { text: string; objects: ObjectName[] } {
  const objects: ObjectName[] = [];
  const documents = manifests
    .toString()
    .split(/^---(?=\s|$)/m)
    .flatMap((document) => {
      const parsed = parseYamlForRewrite(document) as ValueMap | null | undefined;
      if (parsed === undefined) return [document];
      // Kustomize would move a list's items to the end.
      const isList = String(parsed?.kind).endsWith("List") && parsed?.items !== undefined;
      const found = [isList ? parsed.items : parsed].flat().filter((object) => object !== null) as ValueMap[];
      return found.map((object) => {
        if (!object.metadata) return kustomizeJson(object);
        const metadata = object.metadata as ValueMap;
        objects.push({ kind: String(object.kind), name: String(metadata.name) });
        return kustomizeJson({ ...object, metadata: metadataForKustomize(metadata, namespace) });
      });
    });
  return { text: documents.map((document) => `---\n${document}\n`).join(""), objects };
}

function metadataForKustomize(metadata: ValueMap, namespace: string | undefined): Record<string, Value | undefined> {
  const annotations: [string, Value][] = Object.entries(metadata.annotations ?? {});
  if (annotations.some(([key, value]) => key === LOCAL_CONFIG && String(value) !== "false")) {
    throw new Error(`Kustomize would drop ${metadata.name}, which has the annotation ${LOCAL_CONFIG}; remove that`);
  }
  return {
    ...metadata,
    namespace: metadata.namespace || namespace,
    // The API server reads an annotation without a value as "", and Kustomize as "null".
    annotations: metadata.annotations && Object.fromEntries(annotations.map(([key, value]) => [key, value ?? ""])),
  };
}
