import { fail, Warn } from "../../core/errors";
import { normalizeMap } from "../../core/normalize";
import { isMap, ValueMap } from "../../core/value";
import { parseYaml } from "../../core/yaml";

/** The values in a file, as `helm -f` reads them. */
export function parseValuesFile(content: Buffer, name: string, warn?: Warn): ValueMap {
  const [first, ...others] = parseYaml(content, name, { leaveLastLineOpen: true });
  if (others.some((document) => document !== null)) {
    warn?.(`${name} has several YAML documents, and Helm reads only the first; give each its own file`);
  }
  if (!isMap(first ?? {})) fail(`${name} holds a list or a scalar at line 1`, "write values as `key: value`");
  return normalizeMap(first, `${name}: values`, "file");
}
