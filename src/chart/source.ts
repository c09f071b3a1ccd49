import { resolve } from "node:path";
import { IConstruct } from "constructs";
import { Chart } from "./chart";
import { loadArchive, loadDirectory } from "./load";
import { checkProviderChart } from "./provider-chart";
import { checkPath, readUserFile } from "../files";
import { shared } from "../memo";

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
  /** A chart's folder, with its `file://` dependencies. Nothing is ever written there. */
  public static fromDirectory(path: string): ChartSource {
    return new ChartSource((scope) => loadOnce(scope, "folder", path, () => loadDirectory(path)));
  }

  /** A packaged chart, as `helm package` makes it. */
  public static fromArchive(path: string): ChartSource {
    const load = (): Chart => loadArchive(readUserFile(path, "chart"), `chart "${path}"`);
    return new ChartSource((scope) => loadOnce(scope, "archive", path, load));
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

function loadOnce(scope: IConstruct, kind: string, path: string, load: () => Chart): Chart {
  checkPath(path, "chart");
  return shared(scope.node.root, `chart ${kind} ${resolve(path)}`, load);
}
