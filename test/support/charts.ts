import { FileTree } from "./files";

export function chartYaml(name = "web", extra: object = {}): string {
  return JSON.stringify({ apiVersion: "v2", name, version: "1.0.0", ...extra });
}

/** A template for one ConfigMap. Its data is given as template text. */
export function configMap(data: Record<string, string>, name = "{{ .Release.Name }}"): string {
  const lines = Object.entries(data).map(([key, value]) => `  ${key}: ${value}\n`);
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${lines.join("")}`;
}

/** A chart whose one ConfigMap, named after the release, holds its values as base64 JSON under `values`. */
export function echoChart(files: FileTree = {}): FileTree {
  return {
    "Chart.yaml": chartYaml(),
    "templates/echo.yaml": configMap({ values: "{{ toJson .Values | b64enc }}" }),
    ...files,
  };
}

/** The values that an `echoChart` was rendered with, from its live ConfigMap. */
export function echoed(live: any): any {
  return JSON.parse(Buffer.from(live.data.values, "base64").toString());
}
