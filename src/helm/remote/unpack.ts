import { cannotFetch } from "./pull-failure";
import { ChartRequest, describe, isOci } from "./request";
import { InputError } from "../../core/errors";
import { readArchive } from "../chart/archive";
import { Chart } from "../chart/chart";
import { isExactVersion, satisfies } from "../chart/versions";

export function unpack(archive: Buffer, request: ChartRequest, version: string): Chart {
  const label = describe(request, version);
  return Chart.fromFiles(readArchive(archive, label), label);
}

/** Helm saves whatever the server sends, even half an archive or a login page. */
export function unpackDownload(archive: Buffer, request: ChartRequest, version: string): Chart {
  const refuse = (reason: string): never =>
    cannotFetch(request, version, reason, "try again, and tell the chart's publisher if it stays so");
  let chart: Chart;
  try {
    chart = unpack(archive, request, version);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return refuse(error.message.replace(describe(request, version), "the download").replace(/; [^;]*$/, ""));
  }
  return isVersion(chart, request, version) ? chart : refuse(`the download holds version ${chart.metadata.version}`);
}

/** Only Helm judges a range, and a registry's tag need not be the version in Chart.yaml. */
export function isVersion(chart: Chart, { repository }: ChartRequest, version: string): boolean {
  return isOci(repository) || !isExactVersion(version) || satisfies(chart.metadata.version, version);
}
