import { at, Json, JsonMap, listAt, textAt } from "../json";
import { Workspace } from "../workspace";

// What `--set` reads as anything but one plain string.
const TYPED: RegExp = /^(true|false|null|0|[-+]?[1-9]\d*)$/i;
const STRUCTURED: RegExp = /^\{|^(?:[^\\,]|\\.)*,/s;

/** Helm's arguments for the values that the provider would pass. Text travels in files, out of the process list. */
export function valueArgs(attributes: JsonMap, workspace: Workspace): string[] {
  const file = (content: string): string => `--values=${workspace.file("values.yaml", content)}`;
  const lists = listAt(attributes, "set_list").map((entry): Json => {
    const items = listAt(entry, "value").filter((item) => item !== null);
    return { name: at(entry, "name"), value: `{${items.join(",")}}` };
  });
  const entries = [
    ...listAt(attributes, "set"),
    ...lists,
    ...listAt(attributes, "set_sensitive"),
    ...listAt(attributes, "set_wo"),
  ];
  // Helm applies its flags kind by kind, not in order, so of two entries with one name only the last is passed.
  const byName = new Map(entries.map((entry) => [textAt(entry, "name"), entry]));
  const sets = [...byName].map(([name, entry]) => {
    const [value, type] = [String(at(entry, "value") ?? ""), textAt(entry, "type")];
    if (type === "literal") return file(`${name}: ${value}`);
    if (STRUCTURED.test(value)) return `--set${type === "string" ? "-string" : ""}=${name}=${value}`;
    if (type !== "string" && TYPED.test(value)) return `--set=${name}=${value}`;
    const path = workspace.file("value", value.replace(/\\(.)/gs, "$1"));
    return `--set-file=${name}=${path.replace(/[\\,]/g, "\\$&")}`;
  });
  return [
    ...listAt(attributes, "values")
      .filter(Boolean)
      .map((text) => file(String(text))),
    ...sets,
  ];
}
