import { chartYaml } from "./charts";
import { FileTree, under } from "./files";

/** A chart in `folder` with these templates, by their name without `.yaml`. */
export function chartOf(folder: string, templates: Record<string, string>): FileTree {
  const files = Object.entries(templates).map(([name, text]) => [`templates/${name}.yaml`, text]);
  return under(folder, { "Chart.yaml": chartYaml(folder), ...Object.fromEntries(files) });
}

/** Its quantity, its empty values and its ports are all stored otherwise than they are written. */
export const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
      annotations: {}
    spec:
      hostNetwork: false
      tolerations: []
      containers:
        - name: web
          image: {{ .Values.image | default "web:1" }}
          env: {{ .Values.env | default list | toJson }}
          ports:
            - containerPort: 80
          resources:
            limits: { cpu: 1000m, memory: 0.5Gi }
`;

export const SERVICE = `apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: { app: web }
  ports:
    - name: http
      port: {{ .Values.port | default 80 }}
`;

export function widget(group: string, name: string, spec: object): object {
  return { apiVersion: `${group}/v1`, kind: "Widget", metadata: { name }, spec };
}
