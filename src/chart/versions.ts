import type * as Semver from "semver";

const EXACT: RegExp = /^v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$/;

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
