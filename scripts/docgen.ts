// Writes API.md from the compiled assembly. jsii-docgen repeats every inherited member, which makes ten thousand lines.
import { readFileSync, writeFileSync } from "node:fs";
import type * as spec from "@jsii/spec";

const assembly: spec.Assembly = JSON.parse(readFileSync(".jsii", "utf8"));
const types: spec.Type[] = Object.values(assembly.types ?? {});
const isOurs = (fqn: string): boolean => fqn in assembly.types!;
const shortName = (fqn: string): string => fqn.split(".").at(-1)!;

function typeText(type: spec.TypeReference): string {
  if ("primitive" in type) return type.primitive;
  if ("fqn" in type) return link(type.fqn);
  if (!("collection" in type)) throw new Error(`The API may hold no union: ${JSON.stringify(type)}`);
  const element = typeText(type.collection.elementtype);
  return type.collection.kind === "array" ? `${element}[]` : `map of ${element}`;
}

function link(fqn: string): string {
  return isOurs(fqn) ? `[${shortName(fqn)}](#${shortName(fqn).toLowerCase()})` : shortName(fqn);
}

/** Outside code, Markdown would take `<name>` for a tag. */
function prose(docs: spec.Docs = {}): string {
  const text = [docs.deprecated && `Deprecated: ${docs.deprecated}`, docs.summary, docs.remarks].filter(Boolean);
  return text.join("\n\n").replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));
}

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replace(/\s*\n\s*/g, " ").replace(/\|/g, "\\|")).join(" | ")} |`;
  return rows.length === 0 ? "" : [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

function defaultOf({ optional, docs }: spec.Property): string {
  if (!optional) return "**required**";
  const text = docs?.default ?? "- none";
  return text.startsWith("- ") ? prose({ summary: text.slice(2) }) : `\`${text}\``;
}

function callRow(name: string, { parameters = [], docs }: spec.Callable, returns?: spec.OptionalValue): string[] {
  const list = parameters.map(
    (one) => `${one.variadic ? "..." : ""}${one.name}${one.optional ? "?" : ""}: ${typeText(one.type)}`,
  );
  const notes = parameters.flatMap((one) => (one.docs?.summary ? `\`${one.name}\`: ${prose(one.docs)}` : []));
  const result = returns ? `: ${typeText(returns.type)}` : "";
  return [`\`${name}\`(${list.join(", ")})${result}`, [prose(docs), ...notes].filter(Boolean).join("<br>")];
}

function struct({ properties = [], interfaces = [] }: spec.InterfaceType): string[] {
  const required = properties.filter((one) => !one.optional);
  const rows = [...required, ...properties.filter((one) => one.optional)].map((one) => [
    `\`${one.name}\``,
    typeText(one.type),
    defaultOf(one),
    prose(one.docs),
  ]);
  const inherited = interfaces.length > 0 ? `Has every prop of ${interfaces.map(link).join(" and ")}.` : "";
  return [inherited, table(["Prop", "Type", "Default", "Description"], rows)];
}

function members(type: spec.ClassType | spec.InterfaceType): string[] {
  const { base, initializer, abstract } = type as spec.ClassType;
  const owner = (member: { static?: boolean; name: string }) => (member.static ? `${type.name}.` : "") + member.name;
  const rows = [
    ...(initializer && !initializer.protected && !abstract ? [callRow(`new ${type.name}`, initializer)] : []),
    ...(type.methods ?? []).filter((one) => !one.protected).map((one) => callRow(owner(one), one, one.returns)),
    ...(type.properties ?? [])
      .filter((one) => !one.protected)
      .map((one) => [`\`${owner(one)}\`${one.optional ? "?" : ""}: ${typeText(one.type)}`, prose(one.docs)]),
  ];
  const parents = [base ?? [], type.interfaces ?? []].flat().filter(isOurs);
  const inherited = parents.length > 0 ? `Has every member of ${parents.map(link).join(" and ")}.` : "";
  return [inherited, table(["Member", "Description"], rows)];
}

function body(type: spec.Type): string[] {
  if (type.kind !== "enum") return "datatype" in type && type.datatype ? struct(type) : members(type);
  const rows = type.members.map((one) => [`\`${one.name}\``, prose(one.docs)]);
  return [table(["Value", "Meaning"], rows)];
}

const isStruct = (type: spec.Type): boolean => "datatype" in type;
const isConstruct = (type: spec.Type): boolean => "base" in type;
const KINDS: Record<string, (type: spec.Type) => boolean> = {
  Constructs: isConstruct,
  Classes: (type) => type.kind !== "enum" && !isStruct(type) && !isConstruct(type),
  "Props and options": isStruct,
  Enums: (type) => type.kind === "enum",
};

function section(title: string, own: spec.Type[]): string[] {
  const groups = Object.entries(KINDS).map(([kind, fits]) => ({ kind, found: own.filter(fits) }));
  const index = groups.map(({ kind, found }) => `- **${kind}:** ${found.map(({ fqn }) => link(fqn)).join(", ")}`);
  const entry = (type: spec.Type) => [`### ${type.name}`, prose(type.docs), ...body(type)];
  return [`## ${title}`, index.join("\n"), ...groups.flatMap(({ found }) => found.flatMap(entry))];
}

const isArgo = ({ name }: spec.Type): boolean => /^I?Argo/.test(name);
const blocks = [
  "# API reference",
  "Generated from the source by `npx projen docgen`. Names are TypeScript's; Python, Java, Go and .NET spell them in their own way.",
  ...section(
    "Releases, CRDs and objects",
    types.filter((type) => !isArgo(type)),
  ),
  ...section("Argo CD", types.filter(isArgo)),
];
writeFileSync("API.md", `${blocks.filter(Boolean).join("\n\n")}\n`);
