import { resolve } from "node:path";
import { IConstruct } from "constructs";
import { fetchChart } from "./release/fetch-chart";
import { checkPath, readUserFile } from "../core/files";
import { Chart } from "../helm/chart/chart";
import { MAX_CHART_BYTES } from "../helm/chart/limits";
import { checkDependencies, loadArchive, loadDirectory } from "../helm/chart/load";
import { checkProviderChart } from "../helm/chart/provider-chart";
import {
  DirectoryChartOptions,
  OciChartOptions,
  ProviderChartOptions,
  RepositoryChartOptions,
} from "../helm/chart/source-options";
import { checkRepositories } from "../helm/remote/dependencies";
import { ChartRequest, ociRequest, repositoryRequest } from "../helm/remote/request";
import { AppCache, appCache } from "../terraform/state";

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
    const load = (): Chart => loadArchive(readUserFile(path, "chart", MAX_CHART_BYTES), `chart "${path}"`);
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
