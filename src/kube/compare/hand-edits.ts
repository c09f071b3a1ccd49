import { covers, isEmpty } from "./covers";
import { isFilledIn } from "./keep-live";
import { ManagedFields } from "./managed-fields";
import { childOf, equal, Field, keysOf, mapOf, omit } from "../../core/tree";
import { isMap, Path, Value } from "../../core/value";
import { toObject } from "../manifest";
import { KubeObject } from "../object";

// What `kubectl apply`, `kubectl rollout restart` and `--record` leave behind.
const KUBECTL_NOTES: RegExp =
  /^(kubectl\.kubernetes\.io\/(last-applied-configuration|restartedAt)|kubernetes\.io\/change-cause)$/;

export interface Reverted {
  readonly object: KubeObject;
  /** Whether something that was added by hand had to go. Helm leaves such things alone. */
  readonly removesAdditions: boolean;
  /** Whether the server would not take it. */
  readonly isRefused?: boolean;
}

/**
 * The live object as it would be without hand edits. Defaults, and whatever controllers wrote, stay as they are. With
 * `onlyDeclared`, so do fields that were added by hand.
 */
export function revertHandEdits(declared: KubeObject, live: KubeObject, onlyDeclared: boolean = false): Reverted {
  let removesAdditions = false;

  function withoutAdditions(current: Field, fields: ManagedFields, path: Path): Field {
    if (onlyDeclared || current === undefined || KUBECTL_NOTES.test(String(path.at(-1)))) return current;
    const parts = fields.isGranular ? visit(Array.isArray(current) ? [] : {}, current, fields, path) : undefined;
    // An item of a list is nothing without its key, so it goes whole or not at all.
    const isItem = typeof path.at(-1) === "number";
    if (parts !== undefined && !isItem) return isEmpty(parts) && !isEmpty(current) ? undefined : parts;
    removesAdditions ||= fields.isByHand;
    return fields.isByHand ? undefined : current;
  }

  function visit(wanted: Field, current: Field, fields: ManagedFields, path: Path): Field {
    if (wanted === undefined || wanted === null) return withoutAdditions(current, fields, path);
    if (current === undefined || current === null) return isEmpty(wanted) ? current : wanted;
    if (fields.isGranular && isMap(wanted) && isMap(current)) {
      return mapOf(keysOf(current, wanted), (key) =>
        visit(childOf(wanted, key), childOf(current, key), fields.field(key), [...path, key]),
      );
    }
    if (fields.isMerged && Array.isArray(wanted) && Array.isArray(current)) {
      // Of two items with one key, such as a repeated variable, the server may keep either or both.
      const declaredAs = (item: Value): Value[] => wanted.filter((one) => fields.find([item], one) !== undefined);
      const items = current.map((item, index) =>
        declaredAs(item).length > 1 ? item : visit(declaredAs(item)[0], item, fields.item(item), [...path, index]),
      );
      const kept: Value[] = items.filter((item) => item !== undefined);
      wanted.forEach((item, index) => fields.find(current, item) === undefined && kept.splice(index, 0, item));
      return kept;
    }
    if (isFilledIn(wanted, fields, path)) return current;
    // A value that the server tracks as a whole may hold defaults, or, after a hand edit, additions.
    const exact = fields.isByHand && typeof wanted === "object";
    if (exact ? equal(wanted, current) : covers(wanted, current, path)) return current;
    removesAdditions ||= isMap(wanted) && keysOf(current).some((key) => !Object.hasOwn(wanted, key));
    return wanted;
  }

  const body = toObject(visit(omit(declared, "status"), omit(live, "status"), ManagedFields.of(live), []));
  return { object: live.status === undefined ? body : { ...body, status: live.status }, removesAdditions };
}
