import type * as Semver from "semver";

const EXACT: RegExp = /^v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$/;
const TERM: RegExp = /^(-|[=!<>~^]{0,2}(v?(\d+|[xX*])(\.(\d+|[xX*])){0,2}(-[\w.-]+)?(\+[\w.-]+)?)?)$/;

export function isExactVersion(version: string): boolean {
  return EXACT.test(version);
}

/** Whether a version meets a range in Helm's syntax, which adds commas, `!=` and `~>` to npm's. */
export function satisfies(version: string, range: string): boolean {
  if (version === range) return true;
  const semver: typeof Semver = require("semver");
  const parsed = semver.parse(version, { loose: true }) ?? semver.coerce(version, { includePrerelease: true });
  if (!parsed || range.trim() === "") return false;
  return range.split("||").some((alternative) => {
    // In Helm, a prerelease anywhere in the range admits prereleases of every version.
    const options = { loose: true, includePrerelease: /\d-\w/.test(alternative) };
    const excluded = [...alternative.matchAll(/!=\s*([^\s,]+)/g)].map((match) => match[1]);
    const rest = alternative.replace(/!=\s*[^\s,]+|,/g, " ").replace(/=([<>])/g, "$1=");
    return semver.satisfies(parsed, rest, options) && !excluded.some((one) => semver.satisfies(parsed, one, options));
  });
}

/** Whether Helm could read this as a version or a range. It cannot read a tag such as `latest`. */
export function isVersionOrRange(text: string): boolean {
  if (isExactVersion(text)) return true;
  const terms = text.split(/\|\||[\s,]+/).filter(Boolean);
  return /[\dxX*]/.test(text) && terms.every((term) => TERM.test(term));
}
