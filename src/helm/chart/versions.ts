import type * as Semver from "semver";

const EXACT: RegExp = /^v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$/;
const PART: string = String.raw`(\d+|[xX*])`;
const LABELS: string = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`;
const VERSION: string = String.raw`v?${PART}(?:\.${PART})?(?:\.${PART})?(?:-(${LABELS}))?(?:\+${LABELS})?`;
const ONLY_VERSION: RegExp = new RegExp(`^${VERSION}$`);
const TERM: RegExp = new RegExp(String.raw`(!=|[<>]=?|=[<>]?|~>?|\^|)\s*(${VERSION})(?:\s*,\s*(?=\S)|\s+|$)`, "y");

/** A version, or a pattern such as `1.2.x`. */
interface Version {
  /** Major, minor and patch, with 0 for those that are left open. */
  readonly numbers: readonly number[];
  /** How many of them are given. */
  readonly given: number;
  readonly prerelease: string;
}

interface Term extends Version {
  readonly operator: string;
}

export function isExactVersion(version: string): boolean {
  return EXACT.test(version);
}

/** Whether Helm could read this as a version or a range. It cannot read a tag such as `latest`. */
export function isVersionOrRange(text: string): boolean {
  return isExactVersion(text) || parseRange(text) !== undefined;
}

/** Whether a version meets a range by the rules of Helm 3.19. They look like npm's, but differ in most corners. */
export function satisfies(version: string, range: string): boolean {
  if (version === range) return true;
  const parsed = parseVersion(version);
  if (!parsed) return false;
  return (parseRange(range) ?? []).some(
    (terms) =>
      // A prerelease in any term admits the prereleases of every version.
      (!parsed.prerelease || terms.some((term) => term.prerelease)) && terms.every((term) => meets(parsed, term)),
  );
}

function parseVersion(text: string): Version | undefined {
  const match = ONLY_VERSION.exec(text);
  if (!match) return undefined;
  const parts = match.slice(1, 4).map(Number);
  const given = [...parts, NaN].findIndex(Number.isNaN);
  return { numbers: parts.map((part, index) => (index < given ? part : 0)), given, prerelease: match[4] ?? "" };
}

/** Alternatives, each with the terms that must all hold. */
function parseRange(range: string): Term[][] | undefined {
  const alternatives = range.split("||").map((text) => parseTerms(text.trim().replace(/([^\s,]+)\s+-\s+/g, ">=$1 <=")));
  return alternatives.every((terms) => terms.length > 0) ? alternatives : undefined;
}

function parseTerms(text: string): Term[] {
  const terms: Term[] = [];
  TERM.lastIndex = 0;
  while (TERM.lastIndex < text.length) {
    const match = TERM.exec(text);
    if (!match) return [];
    terms.push({ ...parseVersion(match[2])!, operator: match[1] });
  }
  return terms;
}

function meets(version: Version, term: Term): boolean {
  const { given, numbers, operator } = term;
  /** Compares only the first numbers. */
  const orderOf = (count: number): number =>
    numbers.slice(0, count).reduce((found, number, index) => found || version.numbers[index] - number, 0);
  const labelOrder = comparePrereleases(version.prerelease, term.prerelease);
  const order = orderOf(3) || labelOrder;
  switch (operator) {
    case "<":
      return order < 0;
    case ">=":
    case "=>":
      return order >= 0;
    case ">":
      return given === 1 || given === 2 ? orderOf(given) > 0 : order > 0;
    case "<=":
    case "=<":
      return given === 3 ? order <= 0 : orderOf(given || 2) <= 0;
    case "!=":
      return given === 1 ? orderOf(1) !== 0 : orderOf(given || 3) !== 0 || labelOrder !== 0;
    case "^": {
      // The numbers up to the first that is not 0 must stay.
      const fixed = [...numbers.slice(0, given), 1].findIndex((number) => number > 0) + 1;
      return order >= 0 && orderOf(Math.min(fixed, given) || 3) === 0;
    }
    default:
      if (given === 3 && !operator.startsWith("~")) return order === 0;
      // Helm reads ~0.0.0 as any version.
      return order >= 0 && (orderOf(Math.min(given, 2)) === 0 || (given === 3 && !numbers.some(Boolean)));
  }
}

function comparePrereleases(a: string, b: string): number {
  if (a === b || !a || !b) return Number(!a) - Number(!b);
  const compare: typeof Semver.compare = require("semver/functions/compare");
  return compare(`0.0.0-${a}`, `0.0.0-${b}`, { loose: true });
}
