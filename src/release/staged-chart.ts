import { Lazy, TerraformProvider } from "cdktf";
import { IConstruct } from "constructs";
import { asset } from "../assets";
import { checkArchivable, writeArchive } from "../chart/archive";
import { Chart, Files } from "../chart/chart";
import { shared } from "../memo";
import { storageKindOf } from "../terraform/providers";
import { stageFile } from "../terraform/staging";

const HISTORY: string = "_safe-helm-history.tpl";

/**
 * Stages a chart as one archive, and returns a token for its path. Helm applies no ignore rules to an archive, so it
 * installs exactly what was hashed; the digest in the name keeps a saved plan from installing anything newer.
 */
export function stageChart(scope: IConstruct, chart: Chart, guarded: boolean, provider?: TerraformProvider): string {
  shared(scope.node.root, `archivable ${chart.digest}`, () => checkArchivable(chart.allFiles, chart.label));
  const produce = (): string => {
    const storage = storageKindOf(scope, provider);
    const variant = !guarded ? "-adopting" : storage === "Secret" ? "" : "-configmaps";
    const name = `${chart.metadata.name.replace(/[^\w.-]/g, "_")}-${chart.digest.slice(0, 16)}${variant}`;
    const archive = (): Buffer => writeArchive(new Map([...chart.allFiles, ...templates(guarded, storage)]));
    return stageFile(scope, `charts/${name}.tgz`, () => shared(scope.node.root, `archive ${name}`, archive));
  };
  return Lazy.stringValue({ produce });
}

function templates(guarded: boolean, storage: string): Files {
  const added = new Map([[`templates/${HISTORY}`, asset(`common/${HISTORY}`)]]);
  const guard = asset("install-guard.yaml").toString().replace("STORAGE_KIND", storage);
  return guarded ? added.set("templates/safe-helm-install-guard.yaml", Buffer.from(guard)) : added;
}
