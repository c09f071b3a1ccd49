import { Line, sectionsOf, summaryOf } from "./lines";
import { Report } from "./model";
import { oneLine } from "./text";

// GitHub refuses a comment of more than 65,536 characters.
const MAX_LENGTH: number = 64_000;
const CUT: string = "  ... cut short to fit in a comment; --format text has all of it";

/** A report for a pull request. All that comes from the stack or the cluster is in code, where it is only text. */
export function toMarkdown(report: Report): string {
  let text = layOut(report, Infinity);
  for (let room = MAX_LENGTH; text.length > MAX_LENGTH && room >= 1; room /= 2) text = layOut(report, room);
  return text;
}

function layOut(report: Report, room: number): string {
  const parts = sectionsOf(report).flatMap(({ heading, blocks }) => [
    `### ${heading}`,
    ...blocks.map(({ title, lines }) => {
      const body = fit(lines, room).join("\n");
      const fence = fenceFor(body, 3);
      const open = lines.some(({ tone }) => tone === "error") || lines.length <= 40 ? " open" : "";
      return `<details${open}><summary>${code(title)}</summary>\n\n${fence}diff\n${body}\n${fence}\n\n</details>`;
    }),
  ]);
  return `${[`## Diff of ${code(report.stack)}`, `**${summaryOf(report)}**`, ...parts].join("\n\n")}\n`;
}

/** The lines, within `room` characters. Diffs go first, so that the names of the objects and the errors stay longest. */
function fit(lines: Line[], room: number): string[] {
  const texts = (some: Line[]): string[] =>
    some.map(
      ({ text, depth, isDiff }) => (isDiff ? "" : depth === 0 ? "# " : "#".padEnd(2 + 2 * depth)) + oneLine(text),
    );
  if (texts(lines).join("\n").length <= room) return texts(lines);
  let used = 0;
  return [...texts(lines.filter(({ isDiff }) => !isDiff)).filter((text) => (used += text.length + 1) <= room), CUT];
}

function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

function code(text: string): string {
  return `<code>${oneLine(text).replace(/[&<>"`*_[\]\\~|$]/g, (character) => `&#${character.charCodeAt(0)};`)}</code>`;
}
