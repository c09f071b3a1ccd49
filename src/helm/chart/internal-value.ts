// For a value that is the library's own: the schema must admit it, and a template takes it away before the chart looks.
import { Chart } from "./chart";
import { ValueMap } from "../../core/value";
import { Schema, SCHEMA_FILE, schemaOf } from "../checks/schema";

/** Adds a template that runs before those of the chart and its subcharts. Helm renders the deepest path first. */
export function addFirstTemplate(files: Map<string, Buffer>, chart: Chart, name: string, content: Buffer): void {
  const depth = [...chart.allFiles.keys()].reduce((most, path) => Math.max(most, path.split("/").length), 0);
  files.set(`templates/${"safe-helm/".repeat(depth)}${name}`, content);
}

/** Lets the chart's schema, if it has one, take any value under one more key at the top. */
export function admitKey(files: Map<string, Buffer>, chart: Chart, key: string): void {
  const schema = schemaOf(chart);
  if (!schema) return;
  const copy = new Schema(structuredClone(schema.root));
  for (const rule of copy.expand(copy.root)) rule.properties = { ...(rule.properties as ValueMap), [key]: {} };
  files.set(SCHEMA_FILE, Buffer.from(JSON.stringify(copy.root)));
}
