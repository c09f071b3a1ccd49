import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, resolve, sep } from "node:path";
import { readArchive } from "./archive";
import { Chart, Dependency, freeFolder } from "./chart";
import { readDirectory } from "./directory";
import { satisfies } from "./versions";
import { fail } from "../errors";

const LOCAL: string = "file://";

/** A chart's folder, with its `file://` dependencies read from where they live. Nothing is written. */
export function loadDirectory(folder: string, dependents: readonly string[] = []): Chart {
  const label = `chart "${folder}"`;
  const loaded = Chart.fromFiles(readDirectory(folder, label), label);
  const real = realpathSync(folder);
  if (dependents.includes(real)) fail(`${label} depends on itself through file:// dependencies`, "break the cycle");

  const subcharts = new Map(loaded.subcharts);
  const local = new Map<Dependency, Chart>();
  for (const dependency of loaded.metadata.dependencies) {
    const source = localSource(dependency, folder);
    if (source) local.set(dependency, loadLocalDependency(dependency, source, [...dependents, real], label));
  }
  // A copy that `helm dependency build` left in charts/ goes stale as soon as its source is edited.
  const others = loaded.metadata.dependencies.filter((dependency) => !local.has(dependency));
  for (const [name, { metadata }] of loaded.subcharts) {
    const isCopy = [...local.keys()].some((dependency) => dependency.name === metadata.name);
    const isWanted = others.some((other) => other.name === metadata.name && satisfies(metadata.version, other.version));
    if (isCopy && !isWanted) subcharts.delete(name);
  }
  for (const subchart of new Map([...local.values()].map((chart) => [chart.digest, chart])).values()) {
    subcharts.set(freeFolder(subcharts, subchart.metadata.name), subchart);
  }
  return checkDependencies(loaded.with({ subcharts }), `run: helm dependency build "${folder}"`);
}

export function loadArchive(archive: Buffer, label: string): Chart {
  const chart = Chart.fromFiles(readArchive(archive, label), label);
  return checkDependencies(chart, "run helm dependency build and helm package on its source");
}

/** The folder of a `file://` dependency, unless it is absent or already under charts/. */
function localSource(dependency: Dependency, folder: string): string | undefined {
  if (!dependency.repository.startsWith(LOCAL)) return undefined;
  const path = dependency.repository.slice(LOCAL.length);
  const source = isAbsolute(path) ? path : join(folder, path);
  return existsSync(source) && !resolve(source).startsWith(resolve(folder, "charts") + sep) ? source : undefined;
}

function loadLocalDependency(dependency: Dependency, source: string, dependents: string[], label: string): Chart {
  const chart = loadDirectory(source, dependents);
  const { name, version } = chart.metadata;
  if (name !== dependency.name || (dependency.version && !satisfies(version, dependency.version))) {
    fail(
      `${label} depends on ${dependency.name} ${dependency.version}, but ${dependency.repository} holds ${name} ${version}`,
      "correct the dependency in Chart.yaml",
    );
  }
  return chart;
}

function checkDependencies(chart: Chart, fix: string): Chart {
  const present = new Set([...chart.subcharts.values()].map((subchart) => subchart.metadata.name));
  const missing = chart.metadata.dependencies.filter((dependency) => !present.has(dependency.name));
  const absentFolder = missing.find((dependency) => dependency.repository.startsWith(LOCAL));
  if (missing.length > 0) {
    fail(
      `${chart.label} lacks its dependency ${missing.map((dependency) => dependency.name).join(", ")}`,
      absentFolder ? `check that ${absentFolder.repository} exists, or ${fix}` : fix,
    );
  }
  return chart;
}
