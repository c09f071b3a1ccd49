import { resolve } from "node:path";
import { IConstruct } from "constructs";
import { checkPath, readUserFile } from "../core/files";
import { Chart } from "../helm/chart/chart";
import { checkDependencies, loadArchive, loadDirectory } from "../helm/chart/load";
import { checkProviderChart } from "../helm/chart/provider-chart";
import { checkRepositories } from "../helm/remote/dependencies";
import { fetchChart } from "../helm/remote/fetch";
import { ChartRequest, ociRequest, repositoryRequest } from "../helm/remote/request";
import { AppCache, appCache } from "../terraform/state";

/** How to reach a repository or registry at synth. None of it is stored anywhere, and none of it may be a token. */
export interface RepositoryAccess {
  /**
   * The user name.
   *
   * @default - the login from `helm repo add` or `helm registry login`, if there is one
   */
  readonly username?: string;

  /**
   * The password or access token.
   *
   * @default - the login from `helm repo add` or `helm registry login`, if there is one
   */
  readonly password?: string;

  /**
   * The name of an environment variable that holds the user name. Where it is set, it wins over `username`.
   *
   * @default - no variable is read
   */
  readonly usernameEnv?: string;

  /**
   * The name of an environment variable that holds the password. Where it is set, it wins over `password`.
   *
   * It is read only when the chart has to be fetched.
   *
   * @default - no variable is read
   */
  readonly passwordEnv?: string;

  /**
   * A PEM file of the certificate authorities to trust for this server.
   *
   * @default - the one from `helm repo add`, or else the system's
   */
  readonly caFile?: string;
}

/** A chart in a classic repository, which has an index.yaml. */
export interface RepositoryChartOptions extends RepositoryAccess {
  /** The repository, as for `helm repo add`. */
  readonly url: string;

  /** The chart's name. */
  readonly name: string;

  /** A version, or a range such as `^1.2.0`. A range is resolved once, and then kept in the lock file. */
  readonly version: string;
}

/** A chart in an OCI registry. */
export interface OciChartOptions extends RepositoryAccess {
  /** The chart, as `oci://host/path/name`. */
  readonly url: string;

  /** A version, or a range such as `^1.2.0`. A range is resolved once, and then kept in the lock file. */
  readonly version: string;

  /**
   * Talk to the registry without TLS.
   *
   * @default false
   */
  readonly plainHttp?: boolean;
}

/** How to reach a repository or registry that a local chart's dependencies name. */
export interface DependencyRepository extends RepositoryAccess {
  /** The dependency's `repository`, or a parent path of it. The longest match is used. */
  readonly url: string;

  /**
   * Talk to an OCI registry without TLS.
   *
   * @default false
   */
  readonly plainHttp?: boolean;
}

/** Options for a chart's folder. */
export interface DirectoryChartOptions {
  /**
   * Logins and TLS settings for fetching the chart's dependencies.
   *
   * @default - those from `helm repo add` and `helm registry login`
   */
  readonly repositories?: DependencyRepository[];
}

/** A chart that the Helm provider fetches itself. Every field may be a token. */
export interface ProviderChartOptions {
  /** The repository, as `https://host/path` or `oci://host/path`, without the chart's name. */
  readonly url: string;

  /** The chart's name. */
  readonly name: string;

  /** An exact version. */
  readonly version: string;

  /**
   * The user name for the repository.
   *
   * @default - none
   */
  readonly username?: string;

  /**
   * The password for the repository. The provider stores it in the state, and upgrades the release when it changes.
   *
   * @default - none
   */
  readonly password?: string;
}

type Load = (scope: IConstruct) => Chart | ProviderChartOptions;

/** Where a release's chart comes from. Paths are relative to the working directory. */
export class ChartSource {
  /** A chart's folder. Dependencies that are not in its `charts/` are read or fetched. Nothing is ever written there. */
  public static fromDirectory(path: string, options?: DirectoryChartOptions): ChartSource {
    return new ChartSource((scope) => {
      const repositories = checkRepositories(options?.repositories);
      const fetch = (request: ChartRequest): Chart => fetchChart(scope, request);
      return loadOnce(scope, "folder", path, () => loadDirectory(path, { repositories, fetch }));
    });
  }

  /** A packaged chart, as `helm package` makes it. */
  public static fromArchive(path: string): ChartSource {
    const load = (): Chart => loadArchive(readUserFile(path, "chart"), `chart "${path}"`);
    return new ChartSource((scope) => loadOnce(scope, "archive", path, load));
  }

  /** A chart from a repository. It is fetched at synth with `helm`, cached, and pinned in helm-charts.lock.json. */
  public static fromRepository(options: RepositoryChartOptions): ChartSource {
    return new ChartSource((scope) => loadRemote(scope, repositoryRequest(options)));
  }

  /** A chart from an OCI registry. It is fetched at synth with `helm`, cached, and pinned in helm-charts.lock.json. */
  public static fromOci(options: OciChartOptions): ChartSource {
    return new ChartSource((scope) => loadRemote(scope, ociRequest(options)));
  }

  /** A chart that the provider fetches during plan and apply. Its content is unknown at synth, so it is not checked. */
  public static fromProvider(options: ProviderChartOptions): ChartSource {
    return new ChartSource(() => checkProviderChart(options));
  }

  /** @internal */
  public readonly _load: Load;

  private constructor(load: Load) {
    this._load = load;
  }
}

const loaded: AppCache<Chart> = appCache();

function loadOnce(scope: IConstruct, kind: string, path: string, load: () => Chart): Chart {
  checkPath(path, "chart");
  return loaded(scope, `${kind} ${resolve(path)}`, load);
}

function loadRemote(scope: IConstruct, request: ChartRequest): Chart {
  return checkDependencies(fetchChart(scope, request), "choose another version, as this one was published without it");
}
