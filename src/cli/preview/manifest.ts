import { Effects } from "./context";
import { asStored, essence, identityOf, isCrd, KubeObject } from "../compare/object";
import { covers } from "../compare/restore";
import { at, isMap, Json, keysOf, mapAt, mapOf, same } from "../json";
import { Secrets, SENSITIVE } from "../mask/secrets";
import { describe, nameFor } from "../report/describe";
import { Entry } from "../report/model";
import { Resource } from "../terraform/plan";
import { fill, PLACEHOLDERS } from "../terraform/scope";

const VERBS = { create: "add", update: "change", replace: "replace", delete: "remove" } as const;

/** What the apply does to a `kubernetes_manifest`. The plan says it all, as that provider reads the cluster itself. */
export function previewManifest(resource: Resource, secrets: Secrets, effects: Effects): Entry {
  const { address, action, before, after, change } = resource;
  const entry: Entry = { address, title: "Manifest", action, changes: [], drift: [], notes: [], errors: [] };
  if (action === "none") return entry;
  if (action === "forget") {
    return { ...entry, notes: ["it leaves the Terraform state, and stays in the cluster as it is"] };
  }
  const declared = fill(at(after, "manifest"), at(change, "after_unknown", "manifest"), PLACEHOLDERS[0]);
  if (after && !isMap(declared)) return { ...entry, notes: ["its manifest is known only after apply"] };

  // An import has an object and no manifest yet.
  const was = before && mapAt(before.manifest ?? declared);
  const live = was && asStored(mapAt(pick(before.object, was, action === "update" ? declared : undefined)));
  const next = after && asStored(mapAt(pick(after.object, declared)));
  const marked = (side: string, object: Json): Json =>
    fill(object, at(change, `${side}_sensitive`, "manifest"), SENSITIVE);
  const planned = next ?? live;
  const renders = { planned, secret: marked("before", marked("after", planned)) };
  secrets.addDataOf([live, next]);
  effects.set(identityOf(planned!), next);

  const note =
    action !== "create" && action !== "update" && isCrd(planned!)
      ? "every object of its kind is deleted with it"
      : undefined;
  if (action !== "update" || !same(essence(live!), essence(next!))) {
    entry.changes.push({ action: VERBS[action], ...describe(live, next, renders, secrets), note });
  }
  const fix = [{ text: "deploy; the planned change puts it right" }];
  if (resource.vanished) {
    entry.drift.push({ type: "deleted", description: "was deleted", objects: [nameFor(planned!, secrets)], fix });
  }
  if (action === "update" && before?.manifest) {
    // What the plan leaves as it is has been handed to someone else, through computed_fields or ignore_changes.
    const intended = asStored(mapAt(unlessLeft(was, before.object, after?.object)));
    const found: KubeObject = asStored(mapAt(pick(before.object, was)));
    if (!covers(intended, found)) {
      entry.drift.push({
        type: "edited",
        description: "was edited",
        objects: [describe(intended, found, renders, secrets)],
        fix,
      });
    }
  }
  return entry;
}

/** The parts of a whole object that a manifest declares, or that a `later` one will. Where it is silent, the manifest's. */
function pick(object: Json, manifest: Json, later?: Json): Json {
  if (object === undefined || object === null) return manifest;
  if (isMap(object) && (isMap(manifest) || isMap(later))) {
    return mapOf(keysOf(manifest, later), (key) => pick(at(object, key), at(manifest, key), at(later, key)));
  }
  if (!Array.isArray(object)) {
    return isMap(object) ? mapOf(keysOf(object), (key) => pick(object[key], undefined)) : object;
  }
  return object.map((item, index) => pick(item, at(manifest, index), at(later, index)));
}

function unlessLeft(manifest: Json, live: Json, planned: Json): Json {
  if (isMap(manifest)) {
    return mapOf(keysOf(manifest), (key) => unlessLeft(manifest[key], at(live, key), at(planned, key)));
  }
  if (Array.isArray(manifest)) {
    return manifest.map((item, index) => unlessLeft(item, at(live, index), at(planned, index)));
  }
  return live !== undefined && live !== null && (same(live, planned) || planned === undefined) ? live : manifest;
}
