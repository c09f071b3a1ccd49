import { at, isMap, Json, JsonMap, keysOf, listAt, mapAt, mapOf, omit, readYaml, textAt } from "../json";

export type KubeObject = JsonMap;

const SERVER_METADATA: string[] = [
  "managedFields",
  "resourceVersion",
  "uid",
  "generation",
  "creationTimestamp",
  "selfLink",
];
const BOOKKEEPING: string[] = [
  "meta.helm.sh/release-name",
  "meta.helm.sh/release-namespace",
  "kubectl.kubernetes.io/last-applied-configuration",
  "deprecated.daemonset.template.generation",
  "cdktf-safe-helm/fields",
];
// The groups whose types Helm has compiled in, and so patches strategically.
const BUILT_IN: RegExp =
  /^([^.]*|(admissionregistration|apiextensions|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

export function nameOf(object: Json): string {
  return String(at(object, "metadata", "name") ?? "");
}

export function namespaceOf(object: Json): string {
  return textAt(object, "metadata", "namespace");
}

export function annotationOf(object: Json, key: string): string {
  return textAt(object, "metadata", "annotations", key);
}

/** The release that holds an object, as `namespace/name`. */
export function ownerOf(object: KubeObject): string {
  return ["namespace", "name"].map((key) => annotationOf(object, `meta.helm.sh/release-${key}`)).join("/");
}

export function groupOf(object: KubeObject): string {
  return textAt(object, "apiVersion").split("/").at(-2) ?? "";
}

export function typeOf(object: KubeObject): string {
  return `${groupOf(object)}/${object.kind}`;
}

/** The same for every version of one object. */
export function identityOf(object: KubeObject): string {
  return `${typeOf(object)}/${namespaceOf(object)}/${nameOf(object)}`;
}

export function isBuiltIn(object: KubeObject): boolean {
  return BUILT_IN.test(groupOf(object));
}

export function isCrd(object: KubeObject): boolean {
  return typeOf(object) === "apiextensions.k8s.io/CustomResourceDefinition";
}

export function isSecret(object: KubeObject): boolean {
  return typeOf(object) === "/Secret";
}

export function isKept(object: Json): boolean {
  return annotationOf(object, "helm.sh/resource-policy").trim().toLowerCase() === "keep";
}

/** The type of a CRD's objects, as `typeOf` gives it. */
export function definedType(crd: KubeObject): string {
  return `${textAt(crd, "spec", "group")}/${textAt(crd, "spec", "names", "kind")}`;
}

/** The objects in a manifest. A Secret gets the form in which it is stored. */
export function objectsIn(manifest: string): KubeObject[] {
  return flatten(readYaml(manifest, "the rendered manifest")).map(asStored);
}

export function asStored(object: KubeObject): KubeObject {
  if (!isSecret(object) || !isMap(object.stringData)) return object;
  const encode = (value: Json): string =>
    Buffer.from(typeof value === "string" ? value : JSON.stringify(value)).toString("base64");
  const encoded = mapOf(keysOf(object.stringData), (key) => encode(at(object.stringData, key) ?? ""));
  return { ...omit(object, "stringData"), data: { ...mapAt(object, "data"), ...encoded } };
}

export function withMetadata(object: KubeObject, fields: JsonMap): KubeObject {
  const metadata = { ...mapAt(object, "metadata"), ...fields };
  return { ...object, metadata: mapOf(keysOf(metadata), (key) => metadata[key]) };
}

/** The object with the marks that Helm adds as it writes it. */
export function stamped(object: KubeObject, name: string, namespace: string): KubeObject {
  return withMetadata(object, {
    labels: { ...mapAt(object, "metadata", "labels"), "app.kubernetes.io/managed-by": "Helm" },
    annotations: {
      ...mapAt(object, "metadata", "annotations"),
      "meta.helm.sh/release-name": name,
      "meta.helm.sh/release-namespace": namespace,
    },
  });
}

/** The object without its status, and without what the server, Helm and kubectl note on it for themselves. */
export function essence(object: KubeObject): KubeObject {
  const unlessEmpty = (map: JsonMap): Json => (keysOf(map).length > 0 ? map : undefined);
  return withMetadata(
    { ...omit(object, "status"), metadata: omit(object.metadata, ...SERVER_METADATA) },
    {
      annotations: unlessEmpty(omit(at(object, "metadata", "annotations"), ...BOOKKEEPING)),
      labels: unlessEmpty(omit(at(object, "metadata", "labels"), "app.kubernetes.io/managed-by")),
    },
  );
}

function flatten(documents: Json[]): KubeObject[] {
  return documents
    .filter(isMap)
    .flatMap((one) => (textAt(one, "kind").endsWith("List") && "items" in one ? flatten(listAt(one, "items")) : [one]));
}
