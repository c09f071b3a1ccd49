import { TerraformResource, TerraformResourceLifecycle } from "cdktf";

const LISTS = ["ignoreChanges", "replaceTriggeredBy", "precondition", "postcondition"] as const;

/**
 * Keeps the library's `own` lifecycle rules on a resource, whatever is assigned to its `lifecycle` later: a user's
 * rules are added to them. `addOverride` needs no help, since CDKTF merges maps and joins lists there.
 */
export function keepLifecycle(resource: TerraformResource, own: TerraformResourceLifecycle | undefined): void {
  if (own === undefined) return;
  let merged = resource.lifecycle;
  Object.defineProperty(resource, "lifecycle", {
    enumerable: true,
    get: () => merged,
    set: (given: TerraformResourceLifecycle | undefined) => (merged = mergeLifecycles(own, given ?? {})),
  });
}

function mergeLifecycles(
  own: TerraformResourceLifecycle,
  given: TerraformResourceLifecycle,
): TerraformResourceLifecycle {
  const lists = LISTS.filter((key) => own[key] && given[key] !== "all").map((key) => [
    key,
    [...new Set([given[key] ?? [], own[key]].flat())],
  ]);
  return { ...given, preventDestroy: given.preventDestroy ?? own.preventDestroy, ...Object.fromEntries(lists) };
}
