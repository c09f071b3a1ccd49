import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { asText } from "./arguments";
import { kustomizeJson } from "./manifests";
import { pipeThrough, ProgramError } from "./pipe";
import { Edits, Patch } from "./steps";
import { ValueMap } from "../../core/value";

const COMMANDS: [string, string][] = [
  ["kustomize", "build"],
  ["kubectl", "kustomize"],
];
const SELECTORS: string[] = ["labelSelector", "annotationSelector"];
// Kustomize's own lists include a Job's pod template and a StatefulSet's claim templates, which no upgrade may change.
const METADATA: { group?: string; kind?: string; path: string }[] = [
  { path: "metadata" },
  ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].map((kind) => ({
    group: "apps",
    kind,
    path: "spec/template/metadata",
  })),
  { group: "batch", kind: "CronJob", path: "spec/jobTemplate/metadata" },
  { group: "batch", kind: "CronJob", path: "spec/jobTemplate/spec/template/metadata" },
];

/** Has Kustomize make these edits to the `manifests.yaml` in a folder. */
export function kustomize(edits: Edits, folder: string): Buffer {
  const file = (name: string, content: unknown): string => {
    writeFileSync(join(folder, name), kustomizeJson(content));
    return name;
  };
  file("kustomization.yaml", {
    resources: ["manifests.yaml"],
    // Helm creates objects in the order in which it gets them back.
    sortOptions: { order: "fifo" },
    // Kustomize quotes an inline patch in its errors, and only names one that is in a file.
    patches: edits.patches.map(({ target, patch }, index) => ({
      path: file(`patch-${index}.json`, withKindAndName(patch)),
      target: selector(target),
    })),
    images: edits.images.map((image) => textValues({ ...image, name: escapePattern(image.name), optional: undefined })),
    transformers: [
      ...(edits.labels ? [file("labels.json", transformer("LabelTransformer", "labels", edits.labels))] : []),
      ...(edits.annotations
        ? [file("annotations.json", transformer("AnnotationsTransformer", "annotations", edits.annotations))]
        : []),
    ],
  });
  return build(folder);
}

function build(folder: string): Buffer {
  for (const [program, command] of COMMANDS) {
    try {
      return pipeThrough(program, [command, "."], "", folder);
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      if (error.outcome === "missing") continue;
      throw new ProgramError(withoutContent(error.message).replace(/^it/, `${program} ${command}`), error.outcome);
    }
  }
  throw new Error("patches need kustomize or kubectl, and neither is on PATH; install one where Terraform runs");
}

/** Kustomize quotes pieces of manifests and patches in its errors, even whole Secrets. */
function withoutContent(message: string): string {
  return message
    .replace(/map\[string\]interface \{\}.*: (?=yaml: |json: )/s, "")
    .replace(/(:? node contents:|[:,] value:| in object \{| `[^`]*` into |map\[[^\]]*(:|\]interface)).*/s, "");
}

/** Kustomize wants both in a strategic merge patch, and ignores them when there is a target. */
function withKindAndName(patch: Patch["patch"]): Patch["patch"] {
  if (Array.isArray(patch)) return patch;
  return { kind: "Any", ...patch, metadata: { name: "any", ...(patch.metadata as ValueMap) } };
}

function selector(target: ValueMap): Record<string, string> {
  return Object.fromEntries(
    Object.entries(textValues(target)).map(([field, text]) => [
      field,
      SELECTORS.includes(field) ? text : escapePattern(text),
    ]),
  );
}

/** Kustomize reads names as regular expressions, in which `web.a` would match `web-a`. */
function escapePattern(name: unknown): string {
  return asText(name).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function textValues(map: object): Record<string, string> {
  const entries = Object.entries(map).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, asText(value)]));
}

function transformer(kind: string, field: string, pairs: ValueMap): object {
  const fieldSpecs = METADATA.map((place) => ({ ...place, path: `${place.path}/${field}`, create: true }));
  return { apiVersion: "builtin", kind, metadata: { name: field }, [field]: textValues(pairs), fieldSpecs };
}
