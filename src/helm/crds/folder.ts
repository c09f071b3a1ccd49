import { memo } from "../../core/memo";
import { Value } from "../../core/value";
import { parseYaml } from "../../core/yaml";
import { KubeObject, objectsIn } from "../../kube/object";
import { ChartInstance } from "../chart/instances";

const MANIFEST: RegExp = /^crds\/.*\.([yY][aA]?[mM][lL]|[jJ][sS][oO][nN])$/s;
const parsed: WeakMap<Buffer, KubeObject[]> = new WeakMap();

export interface FoundObject {
  readonly object: KubeObject;
  readonly origin: string;
}

/** The objects that Helm would install from one chart's `crds/` folder. */
export function crdsFolder({ chart }: ChartInstance): FoundObject[] {
  return [...chart.files]
    .filter(([path]) => MANIFEST.test(path))
    .flatMap(([path, content]) => {
      const origin = `${chart.label} > ${path}`;
      // CRDs travel as files, so they skip the checks on values, which would take as long as parsing them.
      const parse = (): KubeObject[] =>
        parseYaml(content, origin).flatMap((document) => objectsIn((document ?? null) as Value, origin));
      return memo(parsed, content, parse).map((object) => ({ object, origin }));
    });
}
