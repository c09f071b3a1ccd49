import { fail } from "../../core/errors";
import { readUserFile } from "../../core/files";
import { MAX_OBJECTS_FILE_BYTES } from "../../core/limits";
import { normalize } from "../../core/normalize";
import { decodeText } from "../../core/yaml";
import { identityOf, KubeObject, objectsIn, parseObjects, textOf } from "../../kube/object";

/** The objects of a set, from its files and then from code. Two for one identity would overwrite each other, so `seen` collects those. */
export function readObjects(
  objects: unknown[] = [],
  files: string[] = [],
  namespace: string,
  seen: Set<string> = new Set(),
): KubeObject[] {
  const all = [
    ...files.flatMap((path, index) => readFile(path, `files[${index}]`)),
    ...objectsIn(normalize(objects, "objects"), "objects"),
  ];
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

/** An object that goes missing here is deleted from the cluster, so a file that seems to have lost some is refused. */
function readFile(path: string, prop: string): KubeObject[] {
  const label = `${prop} "${path}"`;
  const text = decodeText(readUserFile(path, prop, MAX_OBJECTS_FILE_BYTES), label);
  if (text.split(/^---/m).some((document) => (document.match(/^kind:/gm) ?? []).length > 1)) {
    fail(`${label} has two objects in one document, and only the last would count`, "put a line of --- between them");
  }
  const objects = parseObjects(text, label);
  if (objects.length === 0) {
    fail(
      `${label} is empty of objects, as after a failed export`,
      "restore it, or take it out of files to delete its objects",
    );
  }
  return objects;
}
