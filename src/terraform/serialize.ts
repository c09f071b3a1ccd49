import { expression } from "./expression";
import { formatJson, formatYaml, TokenWriter } from "../core/serialize";
import { Value } from "../core/value";

const FILLED_BY_TERRAFORM: TokenWriter = {
  whole: (value) => expression((toExpression) => jsonOf(toExpression(value))),
  inText: (value) =>
    expression((toExpression) => `trimsuffix(trimprefix(${jsonOf(`tostring(${toExpression(value)})`)}, "\\""), "\\"")`),
};

/**
 * As `formatYaml`, for a tree with tokens. They become string tokens that Terraform fills with JSON. The result is
 * still plain text: pass it to `encodeText`, or put it in another tree.
 */
export function toYaml(tree: Value): string {
  return formatYaml(tree, FILLED_BY_TERRAFORM);
}

/** As `formatJson`, with tokens as in `toYaml`. */
export function toJson(value: Value): string {
  return formatJson(value, FILLED_BY_TERRAFORM);
}

/**
 * JSON is YAML, but for characters that `jsonencode` leaves raw. U+0085 would be read as a line break. The other
 * controls would be a parse error that prints the whole document, secrets included; as an escaped DEL, the provider
 * refuses them without printing anything.
 */
function jsonOf(value: string): string {
  return `replace(replace(jsonencode(${value}), "\\u0085", "\\\\u0085"), "/[\\\\x7f-\\\\x9f\\\\x{fffe}\\\\x{ffff}]/", "\\\\u007f")`;
}
