import { identityOf, KubeObject, objectsIn, parseObjects, textOf } from "./object";
import { fail } from "../errors";
import { readUserFile } from "../files";
import { normalize } from "../values/normalize";

/** The objects of a set, from its files and then from code. Two for one identity would overwrite each other. */
export function readObjects(objects: unknown[] = [], files: string[] = [], namespace: string): KubeObject[] {
  const all = [
    ...files.flatMap((path, index) => parseObjects(readUserFile(path, `files[${index}]`), `files[${index}] "${path}"`)),
    ...objectsIn(normalize(objects, "objects"), "objects"),
  ];
  const seen = new Set<string>();
  for (const object of all) {
    const { metadata } = object;
    const key = [identityOf(object).split(" ")[0], textOf(metadata.namespace) || namespace, textOf(metadata.name)].join(
      "/",
    );
    if (seen.has(key)) fail(`objects has ${identityOf(object)} twice`, "remove one");
    seen.add(key);
  }
  return all;
}
