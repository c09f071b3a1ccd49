import { Notice } from "./findings";
import { childOf, keysOf, pick, withFields } from "../../core/tree";
import { afterAmbiguousPatch } from "../../kube/compare/repeated-keys";
import { KubeObject } from "../../kube/object";

/** One object of an upgrade. */
export interface Patching {
  readonly old: KubeObject;
  readonly next: KubeObject;
  readonly live: KubeObject;
  /** The keys that the old manifest has in a Secret's `stringData`. */
  readonly stringKeys: readonly string[];
}

/** What Helm's patch really makes of an object that should become `merged`, and what it fails to deliver. */
export function afterFlawedPatch(
  { old, next, live, stringKeys }: Patching,
  merged: KubeObject,
): { object: KubeObject; notices: Notice[] } {
  const { object, paths } = afterAmbiguousPatch(old, next, live, merged);
  const notices = paths.map((path): Notice => ({ type: "ambiguous-list", object: next, path }));
  // The patch removes them from `stringData`, which the server never stores.
  const stale = pick(live.data, ...stringKeys.filter((key) => childOf(next.data, key) === undefined));
  if (keysOf(stale).length === 0) return { object, notices };
  return {
    object: { ...object, data: withFields(object.data, stale) },
    notices: [...notices, { type: "stale-keys", object: next, keys: keysOf(stale) }],
  };
}
