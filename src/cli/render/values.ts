import { ReleaseAttributes } from "../terraform/attributes";
import { Workspace } from "../workspace";

// What `--set` reads as anything but one plain string.
const TYPED: RegExp = /^(true|false|null|0|[-+]?[1-9]\d*)$/i;
const STRUCTURED: RegExp = /^\{|^(?:[^\\,]|\\.)*,/s;

/** Helm's arguments for the values that the provider would pass. Text travels in files, out of the process list. */
export function valueArgs(attributes: ReleaseAttributes, workspace: Workspace): string[] {
  const file = (content: string): string => `--values=${workspace.file("values.yaml", content)}`;
  const lists = attributes.set_list.map(({ name, value }) => ({
    name,
    value: `{${value.filter((item) => item !== undefined).join(",")}}`,
    type: "",
  }));
  const entries = [...attributes.set, ...lists, ...attributes.set_sensitive, ...attributes.set_wo];
  // Helm applies its flags kind by kind, not in order, so of two entries with one name only the last is passed.
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const sets = [...byName.values()].map(({ name, value, type }) => {
    if (type === "literal") return file(`${name}: ${value}`);
    if (STRUCTURED.test(value)) return `--set${type === "string" ? "-string" : ""}=${name}=${value}`;
    if (type !== "string" && TYPED.test(value)) return `--set=${name}=${value}`;
    const path = workspace.file("value", value.replace(/\\(.)/gs, "$1"));
    return `--set-file=${name}=${path.replace(/[\\,]/g, "\\$&")}`;
  });
  return [...attributes.values.filter(Boolean).map(file), ...sets];
}
