import { ArgoGitOptions, ArgoHelmChartOptions } from "./props/source";
import { chartFields, gitFields } from "./source-fields";
import { ValueMap } from "../core/value";

/** Something that an Application deploys. */
export class ArgoSource {
  /** A chart in a Helm repository or an OCI registry. For a registry, `repoUrl` is the path above the chart. */
  public static fromHelmChart(options: ArgoHelmChartOptions): ArgoSource {
    return new ArgoSource((prop, templated) => chartFields(options, prop, templated));
  }

  /** A folder in a git repository: plain manifests, a kustomization, a chart or a plugin's input. */
  public static fromGit(options: ArgoGitOptions): ArgoSource {
    return new ArgoSource((prop, templated) => gitFields(options, prop, templated));
  }

  private constructor(private readonly fields: (prop: string, templated: boolean) => ValueMap) {}

  /**
   * The source as Argo CD takes it. It is checked here, where an error can name the construct.
   *
   * @internal
   */
  public _render(prop: string, templated: boolean): ValueMap {
    return this.fields(prop, templated);
  }
}
