import { isBuiltIn } from "./metadata";
import { isCrd, KubeObject } from "./object";
import { mapLeaves, Value } from "../core/value";

/** Where built-in kinds have quantities, with a space between the steps of a path. The first are lists of resources. */
const RESOURCE_LIST: RegExp =
  /(^| )(resources (limits|requests)|spec (hard|capacity|overhead)|overhead podFixed|limits \d+ (max|min|default|defaultRequest|maxLimitRequestRatio)) \S+$/;
const SINGLE: RegExp =
  / (emptyDir sizeLimit|resourceFieldRef divisor|target (value|averageValue)|(scaleUp|scaleDown) tolerance)$|^(capacity|maximumVolumeSize)$/;
const QUANTITY: RegExp = /^\+?(?=\.?\d)(\d*)\.?(\d*)(?:([KMGTPE])i|[eE]([+-]?\d{1,2})|([numkMGTPE]?))$/;

/** The suffixes for powers of 1000, from billionths up, and for powers of 1024. */
export const DECIMAL_SUFFIXES: string[] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
export const BINARY_SUFFIXES: string[] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/** A copy of an object with each of its quantities replaced. Only the server's own kinds are known to have any. */
export function mapQuantities(
  object: KubeObject,
  replace: (value: Value, inThousandths: boolean) => Value,
): KubeObject {
  if (!isBuiltIn(object) || isCrd(object)) return object;
  return mapLeaves(object, (leaf, path) => {
    const place = path.join(" ");
    const listed = RESOURCE_LIST.test(place);
    return listed || SINGLE.test(place) ? replace(leaf, listed) : leaf;
  }) as KubeObject;
}

/**
 * A quantity as the API server writes it back: a whole number with the largest suffix that allows one. In a list of
 * resources it is first rounded up to thousandths. Other text is left for the server to refuse.
 */
export function canonicalQuantity(text: string, inThousandths: boolean): string {
  const [matched, whole, fraction, binary, exponent, suffix] = QUANTITY.exec(text) ?? [];
  if (!matched) return text;
  const power = suffix === undefined ? Number(exponent ?? 0) + 9 : 3 * DECIMAL_SUFFIXES.indexOf(suffix);
  const factor = BigInt(1024) ** BigInt(binary ? BINARY_SUFFIXES.indexOf(`${binary}i`) : 0);
  const step = tenTo(inThousandths ? 6 : 0);
  const scaled = BigInt(whole + fraction) * factor * tenTo(Math.max(power, 0));
  const divisor = tenTo(fraction.length + Math.max(-power, 0)) * step;
  const billionths = ((scaled + divisor - BigInt(1)) / divisor) * step;
  if (!billionths) return "0";

  if (binary && !(billionths % (tenTo(9) * BigInt(1024)))) {
    const [mantissa, count] = divideOut(billionths / tenTo(9), 1024, BINARY_SUFFIXES.length - 1);
    return `${mantissa}${BINARY_SUFFIXES[count]}`;
  }
  const [mantissa, count] = divideOut(billionths, 1000, DECIMAL_SUFFIXES.length - 1);
  return `${mantissa}${exponent !== undefined && count !== 3 ? `e${3 * count - 9}` : DECIMAL_SUFFIXES[count]}`;
}

function tenTo(power: number): bigint {
  return BigInt(10) ** BigInt(power);
}

/** What is left of a number when `base` is taken out of it at most `limit` times, and how often that was. */
function divideOut(number: bigint, base: number, limit: number): [bigint, number] {
  if (limit === 0 || number % BigInt(base)) return [number, 0];
  const [rest, count] = divideOut(number / BigInt(base), base, limit - 1);
  return [rest, count + 1];
}
