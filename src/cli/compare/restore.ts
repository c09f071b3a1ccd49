import { Fields } from "./fields";
import { KubeObject } from "./object";
import { at, isMap, Json, JsonPath, keysOf, mapOf, omit, same } from "../json";

const QUANTITY: RegExp = /^([-+]?[\d.]+(?:e[-+]?\d+)?)([numkMGTPE]|[KMGTPE]i)?$/;
const QUANTITY_MAPS: RegExp =
  /^(limits|requests|hard|min|max|default|defaultRequest|capacity|overhead|emptyDir|target)$/;
// What `kubectl apply`, `kubectl rollout restart` and `--record` leave behind.
const KUBECTL_NOTES: RegExp =
  /^(kubectl\.kubernetes\.io\/(last-applied-configuration|restartedAt)|kubernetes\.io\/change-cause)$/;

export interface Restored {
  readonly object: KubeObject;
  /** Whether something that was added by hand had to go. Helm leaves such things alone. */
  readonly dropped: boolean;
}

/** The live object as it would be without hand edits. Defaults, and whatever controllers wrote, stay as they are. */
export function restore(declared: KubeObject, live: KubeObject): Restored {
  let dropped = false;

  function withoutAdditions(current: Json, fields: Fields, path: JsonPath): Json {
    if (current === undefined || KUBECTL_NOTES.test(String(path.at(-1)))) return current;
    const parts = fields.isGranular ? visit(Array.isArray(current) ? [] : {}, current, fields, path) : undefined;
    // An item of a list is nothing without its key, so it goes whole or not at all.
    const isItem = typeof path.at(-1) === "number";
    if (parts !== undefined && !isItem) return isEmpty(parts) && !isEmpty(current) ? undefined : parts;
    dropped ||= fields.isByHand;
    return fields.isByHand ? undefined : current;
  }

  function visit(wanted: Json, current: Json, fields: Fields, path: JsonPath): Json {
    if (wanted === undefined || wanted === null) return withoutAdditions(current, fields, path);
    if (current === undefined || current === null) return isEmpty(wanted) ? current : wanted;
    if (fields.isGranular && isMap(wanted) && isMap(current)) {
      return mapOf(keysOf(current, wanted), (key) =>
        visit(at(wanted, key), at(current, key), fields.field(key), [...path, key]),
      );
    }
    if (fields.isMerged && Array.isArray(wanted) && Array.isArray(current)) {
      // Of two items with one key, such as a repeated variable, the server may keep either or both.
      const declaredAs = (item: Json): Json[] => wanted.filter((one) => fields.find([item], one) !== undefined);
      const items = current.map((item, index) =>
        declaredAs(item).length > 1 ? item : visit(declaredAs(item)[0], item, fields.item(item), [...path, index]),
      );
      const kept: Json[] = items.filter((item) => item !== undefined);
      wanted.forEach((item, index) => fields.find(current, item) === undefined && kept.splice(index, 0, item));
      return kept;
    }
    if (fields.isByController) return current;
    // A value that the server tracks as a whole may hold defaults, or, after a hand edit, additions.
    const exact = fields.isByHand && typeof wanted === "object";
    if (exact ? same(wanted, current) : covers(wanted, current, path)) return current;
    dropped ||= isMap(wanted) && keysOf(current).some((key) => !Object.hasOwn(wanted, key));
    return wanted;
  }

  const body = visit(omit(declared, "status"), omit(live, "status"), Fields.of(live), []) as KubeObject;
  return { object: live.status === undefined ? body : { ...body, status: live.status }, dropped };
}

/** Whether `current` holds everything that is wanted, as the server would store it. */
export function covers(wanted: Json, current: Json, path: JsonPath = []): boolean {
  if (wanted === undefined || wanted === null) return true;
  if (current === undefined || current === null) return isEmpty(wanted);
  if (isMap(wanted)) {
    return isMap(current) && keysOf(wanted).every((key) => covers(wanted[key], at(current, key), [...path, key]));
  }
  if (Array.isArray(wanted)) {
    const fits = (item: Json, index: number): boolean => covers(item, at(current, index), [...path, index]);
    return Array.isArray(current) && wanted.length === current.length && wanted.every(fits);
  }
  if (wanted === current) return true;
  return QUANTITY_MAPS.test(String(path.at(-2))) && Math.abs(amountOf(wanted) - amountOf(current)) < 1e-9;
}

/** The server does not store these. */
function isEmpty(value: Json): boolean {
  return isMap(value) ? Object.values(value).every(isEmpty) : Array.isArray(value) ? value.length === 0 : !value;
}

function amountOf(quantity: Json): number {
  const [, digits, unit = " "] = QUANTITY.exec(String(quantity)) ?? [];
  const factor = unit.endsWith("i") ? 1024 ** " KMGTPE".indexOf(unit[0]) : 1000 ** ("num kMGTPE".indexOf(unit) - 3);
  return Number(digits) * factor;
}

export interface Operation {
  readonly op: "add" | "replace" | "remove";
  readonly path: JsonPath;
  readonly value?: Json;
}

/** The JSON patch that turns one value into another. */
export function operations(from: Json, to: Json, path: JsonPath = []): Operation[] {
  if (same(from, to)) return [];
  // Removing a whole map of labels would take along those that are not shown.
  const target = to ?? (isMap(from) && path.length === 2 && path[0] === "metadata" ? {} : to);
  if (target === undefined) return [{ op: "remove", path }];
  if (from === undefined) return [{ op: "add", path, value: target }];
  if (isMap(from) && isMap(target)) {
    return keysOf(from, target).flatMap((key) => operations(at(from, key), at(target, key), [...path, key]));
  }
  if (Array.isArray(from) && Array.isArray(target)) {
    if (from.length === target.length) {
      return from.flatMap((item, index) => operations(item, target[index], [...path, index]));
    }
    const stays = from.map((item) => target.some((other) => same(item, other)));
    if (
      same(
        from.filter((_, index) => stays[index]),
        target,
      )
    ) {
      return stays
        .flatMap((kept, index): Operation[] => (kept ? [] : [{ op: "remove", path: [...path, index] }]))
        .reverse();
    }
  }
  return [{ op: "replace", path, value: target }];
}
