import { fail } from "../../core/errors";
import { checkPath } from "../../core/files";
import { hasTokens } from "../../core/tokens";
import { OciChartOptions, RepositoryAccess, RepositoryChartOptions } from "../chart/source-options";
import { isVersionOrRange } from "../chart/versions";

/** A chart's identity in the lock file. It holds no secret. */
export interface ChartId {
  /** The URL without the chart's name, a query or a final slash. */
  readonly repository: string;
  readonly name: string;
  /** A version or a range. */
  readonly requested: string;
}

/** A chart to fetch, and how to reach it. */
export interface ChartRequest extends ChartId {
  /** The query of the repository's URL. Object stores put their access tokens there. */
  readonly query: string;
  readonly access: RepositoryAccess;
  readonly plainHttp?: boolean;
  /** The chart that lists this one as a dependency, and the command that would vendor it. */
  readonly dependent?: { readonly label: string; readonly vendorFix: string };
}

const URL_PARTS: RegExp = /^([a-z][a-z\d+.-]*):\/\/([^/?#\s]+)([^?#\s]*)(\?[^#\s]*)?$/i;

export function repositoryRequest(options: RepositoryChartOptions): ChartRequest {
  checkRequired(options, ["url", "name", "version"], "fromRepository");
  const { repository, query } = parseUrl(options.url, "chart url");
  if (isOci(repository)) {
    fail("chart url is an OCI registry", "use ChartSource.fromOci, with the chart's name at the end of url");
  }
  if (/(\/index\.yaml|\.tgz)$/.test(repository)) {
    fail(`chart url "${repository}" names a file`, "pass the repository's own URL, as for helm repo add");
  }
  if (/[\s/\\]/.test(options.name)) {
    fail(`chart name "${options.name}" is not a chart's name`, "pass it alone, without a repository's name or spaces");
  }
  const requested = checkVersion(options.version, "chart version");
  return { repository, query, name: options.name, requested, access: checkAccess(options, "chart ") };
}

export function ociRequest(options: OciChartOptions): ChartRequest {
  checkRequired(options, ["url", "version"], "fromOci");
  const { repository: url, query } = parseUrl(options.url, "chart url");
  if (!isOci(url)) fail(`chart url "${url}" does not start with oci://`, "use ChartSource.fromRepository for it");
  const [, repository, name] = /^(oci:\/\/.+)\/([^/]+)$/.exec(url) ?? [];
  if (!name || query) fail(`chart url "${url}" does not end in a chart's name`, "pass oci://host/path/name");
  if (/[:@]/.test(name)) {
    fail(`chart url "${url}" has a tag or digest`, "pass the tag as version, and the lock file pins the content");
  }
  const requested = checkVersion(options.version, "chart version");
  return { repository, query, name, requested, access: checkAccess(options, "chart "), plainHttp: options.plainHttp };
}

export function isOci(repository: string): boolean {
  return repository.startsWith("oci://");
}

/** One spelling for each repository. A URL that is refused is never quoted, as it may hold a password. */
export function parseUrl(url: string, prop: string): Pick<ChartRequest, "repository" | "query"> {
  const [, scheme, host, path, query = ""] = URL_PARTS.exec(url.trim()) ?? [];
  // A password with a slash in it makes its start look like a port.
  if (host?.includes("@") || (/:(?!\d+$)[^\]]*$/.test(host ?? "") && url.includes("@"))) {
    fail(`${prop} holds credentials`, "take them out of the URL, and pass them as username and password");
  }
  if (!scheme) fail(`${prop} is not a URL`, "write it as https://host/path or oci://host/path");
  return { repository: `${scheme}://${host}`.toLowerCase() + path.replace(/\/+$/, ""), query };
}

export function checkVersion(version: string, prop: string): string {
  if (!isVersionOrRange(version)) {
    fail(`${prop} "${version}" is neither a version nor a range`, "use one such as 1.2.3 or ^1.2.0");
  }
  return version.trim();
}

/** Checks what can be known without reading the environment, which a warm synth must not depend on. */
export function checkAccess(access: RepositoryAccess, prefix: string): RepositoryAccess {
  for (const field of ["username", "password", "usernameEnv", "passwordEnv"] as const) {
    checkLiteral(access[field], prefix + field);
  }
  if (access.caFile !== undefined) checkPath(access.caFile, `${prefix}caFile`);
  return access;
}

export function checkLiteral(value: unknown, prop: string): void {
  if (value === undefined) return;
  if (typeof value !== "string") fail(`${prop} is not a string`, "pass one");
  if (hasTokens(value)) {
    fail(
      `${prop} is a token, but the chart is fetched at synth, before Terraform runs`,
      "pass a literal, or use ChartSource.fromProvider, which takes tokens",
    );
  }
}

function checkRequired<T>(options: T, fields: (keyof T & string)[], factory: string): void {
  for (const field of fields) {
    if (!options?.[field]) fail(`chart has no ${field}`, `pass ${fields.join(", ")} to ChartSource.${factory}`);
    checkLiteral(options[field], `chart ${field}`);
  }
}

/** A chart as messages name it. */
export function describe({ name, repository }: ChartId, version: string): string {
  return `chart ${name} ${version} from ${repository}`;
}
