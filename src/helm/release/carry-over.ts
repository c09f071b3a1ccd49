import { asList, asMap, childOf, Field, keysOf, mapOf, omit, pick } from "../../core/tree";
import { isMap, Value, ValueMap, valueAt } from "../../core/value";
import { managedFieldsOf } from "../../kube/compare/managed-fields";
import { toObject } from "../../kube/manifest";
import { annotationOf, isBuiltIn, withMetadata } from "../../kube/metadata";
import { KubeObject } from "../../kube/object";

const SHARED_MAPS: string[] = ["labels", "annotations", "data"];
const STRATEGIES: string[] = ["strategy", "updateStrategy"];
const MERGED_BY_NAME: string[] = ["containers", "initContainers", "volumes", "volumeMounts", "env"];
const WHOLE_ITEMS: string[] = ["volumes", "env", "ports"];

/**
 * What the library's chart for objects writes over a `live` one: all that is `wanted`, and what others added. This is
 * `_merge.tpl`, which gives the reasons, for when the chart has to be rendered without lookups. One table tests both.
 */
export function carryOver(wanted: KubeObject, live: KubeObject): KubeObject {
  const builtIn = isBuiltIn(wanted);

  function mergeMap(want: ValueMap, found: ValueMap, was: Field): ValueMap {
    return mapOf(keysOf(want, found), (key) => {
      const [mine, theirs, before] = [childOf(want, key), childOf(found, key), childOf(was, key)];
      if (mine === undefined) {
        if (builtIn && key === "serviceAccount" && "serviceAccountName" in found) return undefined;
        if (before === undefined) return theirs;
        const others = isMap(theirs) && SHARED_MAPS.includes(key) ? mergeMap({}, theirs, before) : {};
        return keysOf(others).length > 0 ? others : undefined;
      }
      if (isMap(mine) && isMap(theirs)) {
        return builtIn && STRATEGIES.includes(key) ? mine : mergeMap(mine, theirs, before);
      }
      return Array.isArray(mine) && Array.isArray(theirs) ? mergeList(key, mine, theirs, before) : mine;
    });
  }

  function mergeList(key: string, want: Value[], found: Value[], was: Field): Value[] {
    const [mine, theirs] = [byName(want), byName(found)];
    const merged = new Map<Value, Value>();
    const added: Value[] = [];
    for (const name of [...theirs.keys()].sort()) {
      const [item, other, before] = [mine.get(name), theirs.get(name)!, childOf(was, name)];
      if (item && !WHOLE_ITEMS.includes(key)) merged.set(item, mergeMap(item, other, before));
      if (!item && builtIn && MERGED_BY_NAME.includes(key) && before === undefined) added.push(other);
    }
    return [...want.map((item) => merged.get(item) ?? item), ...added];
  }

  const lastWritten = outlineOf(live);
  const hasStatusSubresource = managedFieldsOf(live).some(({ subresource }) => subresource === "status");
  const carried = {
    ...(hasStatusSubresource ? omit(live, "status") : live),
    metadata: pick(live.metadata, "labels", "annotations", "ownerReferences"),
  };
  const finalizers = [
    ...asList(wanted.metadata.finalizers),
    ...asList(live.metadata.finalizers).filter((one) => !valueAt(lastWritten, ["metadata", "finalizers", String(one)])),
  ];
  const result = toObject(mergeMap(wanted, carried, lastWritten));
  return finalizers.length === 0 ? result : withMetadata(result, { finalizers: [...new Set(finalizers)] });
}

/** The keys that the chart last wrote. A template reads text that is no JSON as an outline of nothing. */
function outlineOf(live: KubeObject): ValueMap {
  try {
    return asMap(JSON.parse(annotationOf(live, "cdktf-safe-helm/fields")));
  } catch {
    return {};
  }
}

/** The items that have a name of their own. */
function byName(list: Value[]): Map<string, ValueMap> {
  const named = list.filter(isMap).filter((item) => typeof item.name === "string");
  const unique = named.filter((item) => !named.some((other) => other !== item && other.name === item.name));
  return new Map(unique.map((item) => [String(item.name), item]));
}
