import { Deliverable } from "./delivery";
import { isMap, isWithin, Path, showPath, Value, valueAt } from "../core/value";
import { FIELD_MANAGER } from "../delivery/objects/manifest";
import { expression, ToExpression } from "../terraform/expression";

// The objects chart does the same for Delivery.HELM, in _undeclared.tpl.

/** Fields of any of Argo CD's kinds that have no bearing on what is deployed, or that have a check of their own. */
const HARMLESS: Path[] = [
  ["description"],
  ["template", "metadata", "finalizers"],
  ...["info", "revisionHistoryLimit"].flatMap((field) => [[field], ["template", "spec", field]]),
].map((path) => ["spec", ...path]);

/** In JSON, anything but a zero value; in `managedFields`, a field that counts by being there. */
const EFFECTIVE: string = String.raw`":(true|-?[1-9]|"[^"]|\[[^\]])|"f:(automated|enabled|plugin)":`;

/**
 * A token for the JSON pointers of the fields that an adoption would keep, although the props do not declare them.
 * `live` is the Terraform expression for the object. Once it is adopted, what others add is theirs.
 */
export function undeclaredFields({ object, managed, leftovers }: Deliverable, live: string): string {
  const exempt = [...HARMLESS, ...managed, ...leftovers.fields.map(({ path }) => path)];
  const inMap = (path: Path, toExpression: ToExpression): string[] => {
    const declared = valueAt(object, path);
    const below = exempt.filter((one) => one.length > path.length && isWithin(one, path));
    const keys = [...new Set([...Object.keys(declared ?? {}), ...below.map((one) => String(one[path.length]))])];
    const inner = keys
      .map((key) => [...path, key])
      .filter((one) => isOpen(valueAt(object, one)) && !exempt.some((other) => isWithin(one, other)));
    // The provider fills in every field of the schema, so only its manager's entry shows an empty map.
    const owned = ["entry.fieldsV1", ...path.map((step) => `["f:${step}"]`), '["f:${key}"]'].join("");
    const json = `jsonencode([{v = value}, [for entry in ${managers(live)} : try({"f:\${key}" = ${owned}}, null)]])`;
    const effective = `can(regex(${toExpression(EFFECTIVE)}, ${json}))`;
    const pointer = `"/${path.join("/")}/\${replace(replace(key, "~", "~0"), "/", "~1")}"`;
    const isNew = `!contains(${toExpression(keys)}, key)`;
    const own = `try([for key, value in ${showPath(live, path)} : ${pointer} if ${isNew} && ${effective}], [])`;
    return [own, ...inner.flatMap((one) => inMap(one, toExpression))];
  };
  const adopted = `contains([for entry in ${managers(live)} : entry.manager], "${FIELD_MANAGER}")`;
  return expression((toExpression) => `${adopted} ? [] : flatten([${inMap(["spec"], toExpression).join(", ")}])`);
}

/** A write merges maps, and replaces everything else. */
function isOpen(declared: Value | undefined): boolean {
  return declared === undefined || isMap(declared);
}

function managers(live: string): string {
  return `try(${live}.metadata.managedFields[*], [])`;
}
