import { dump } from "js-yaml";
import { chartYaml, configMap } from "./charts";
import { FileTree, under } from "./files";
import { Project } from "./project";

export const STRING = { type: "string" };
export const INTEGER = { type: "integer" };
export const object = (properties: object, extra: object = {}) => ({ type: "object", properties, ...extra });

export function version(name: string, spec: object, extra: object = {}) {
  return { name, served: true, storage: true, schema: { openAPIV3Schema: object({ spec }) }, ...extra };
}

/** A CRD for Widgets whose `spec` has these fields. `spec` overrides parts of the CRD's own spec. */
export function widgetCrd(group: string, fields: object, spec: object = {}, plural = "widgets"): any {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { plural, kind: plural[0].toUpperCase() + plural.slice(1, -1) },
      versions: [version("v1", object(fields))],
      ...spec,
    },
  };
}

export const yaml = (...documents: object[]) => documents.map((one) => dump(one, { noRefs: true })).join("---\n");

/** A chart in the folder `chart`, with one ConfigMap and these further files. */
export function operatorChart(files: FileTree): FileTree {
  const config = configMap(
    { tag: '{{ .Values.tag | default "none" | quote }}' },
    "{{ .Values.name | default .Release.Name }}",
  );
  return under("chart", { "Chart.yaml": chartYaml(), "templates/config.yaml": config, ...files });
}

/** Widgets in an API group that only one project uses. */
export class Widgets {
  readonly group: string;
  readonly name: string;

  constructor(private readonly project: Project) {
    this.group = `${project.namespace}.example.com`;
    this.name = `widgets.${this.group}`;
  }

  crd(fields: object, spec: object = {}) {
    return widgetCrd(this.group, fields, spec);
  }

  /** Writes the project's chart, with the CRD in `crds/` or `templates/`. */
  ship(folder: "crds" | "templates", fields: object, spec: object = {}) {
    this.project.write(operatorChart({ [`${folder}/widgets.yaml`]: yaml(this.crd(fields, spec)) }));
  }

  object(name: string, spec: object) {
    return { apiVersion: `${this.group}/v1`, kind: "Widget", metadata: { name }, spec };
  }

  async create(name: string, spec: object, extra: object = {}) {
    await this.project.kubectl("wait", "--for=condition=Established", "crd", this.name);
    await this.project.cluster.apply({ ...this.object(name, spec), ...extra }, "--namespace", this.project.namespace);
    return this.get(name);
  }

  async get(name: string) {
    const path = `/apis/${this.group}/v1/namespaces/${this.project.namespace}/widgets/${name}`;
    const { status, body } = await this.project.cluster.request("GET", path);
    return status === 200 ? body : undefined;
  }

  live() {
    return this.project.cluster.get("crd", this.name);
  }

  /** The fields of `spec` that the live CRD has. */
  async fields() {
    return Object.keys((await this.live()).spec.versions[0].schema.openAPIV3Schema.properties.spec.properties).sort();
  }
}

export async function widgetProject(...args: Parameters<typeof Project.create>) {
  const project = await Project.create(...args);
  return { project, widgets: new Widgets(project) };
}
