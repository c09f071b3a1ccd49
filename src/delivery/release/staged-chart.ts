import { TerraformProvider, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { asset } from "../../core/assets";
import { Files } from "../../core/files";
import { sha256 } from "../../core/hash";
import { checkArchivable, writeArchive } from "../../helm/chart/archive";
import { Chart } from "../../helm/chart/chart";
import { lazyString } from "../../terraform/lazy";
import { storageKindOf } from "../../terraform/providers";
import { stageFile } from "../../terraform/staging";
import { AppCache, appCache } from "../../terraform/state";

const HISTORY: string = "_safe-helm-history.tpl";
const checked: AppCache<void> = appCache();
const archives: AppCache<Buffer> = appCache();

/** A change to the staged copy of a chart. */
export interface ChartEdit {
  /**
   * Tells edits apart, at synth. It leaves out the library's own templates, so that a new version of them upgrades
   * nothing, and is empty for an edit that every copy of the chart gets.
   */
  readonly key: () => string;
  readonly apply: (chart: Chart) => Chart;
}

/**
 * Stages a chart as one archive, and returns a token for its path. Helm applies no ignore rules to an archive, so it
 * installs exactly what was hashed; the digest in the name keeps a saved plan from installing anything newer.
 */
export function stageChart(
  scope: IConstruct,
  chart: Chart,
  guarded: boolean,
  provider: TerraformProvider | undefined,
  edits: readonly ChartEdit[],
): string {
  checked(scope, chart.digest, () => checkArchivable(chart.allFiles, chart.label));
  const produce = (): string => {
    const key = edits.map((edit) => edit.key()).join("");
    const digest = key ? sha256(chart.digest + key) : chart.digest;
    const storage = storageKindOf(scope, provider);
    const variant = !guarded ? "-adopting" : storage === "Secret" ? "" : "-configmaps";
    const name = `${chart.metadata.name.replace(/[^\w.-]/g, "_")}-${digest.slice(0, 16)}${variant}`;
    const archive = (): Buffer =>
      writeArchive(
        new Map([...edits.reduce((it, edit) => edit.apply(it), chart).allFiles, ...templates(guarded, storage)]),
      );
    // The checks of a chart that adopts know their stack.
    const sharedAs = guarded ? name : `${name} ${TerraformStack.of(scope).node.path}`;
    return stageFile(scope, `charts/${name}.tgz`, () => archives(scope, sharedAs, archive));
  };
  return lazyString(produce);
}

function templates(guarded: boolean, storage: string): Files {
  const added = new Map([[`templates/${HISTORY}`, asset(`common/${HISTORY}`)]]);
  const guard = asset("install-guard.yaml").toString().replace("STORAGE_KIND", storage);
  return guarded ? added.set("templates/safe-helm-install-guard.yaml", Buffer.from(guard)) : added;
}
