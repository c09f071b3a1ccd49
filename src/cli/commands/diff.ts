import { fail } from "../../core/errors";
import { Command, Flags, parseArguments } from "../command";
import { toMarkdown } from "../report/markdown";
import { exitCodeOf, Report } from "../report/model";
import { toText, wantsColour } from "../report/text";
import { PLAN_HELP, STACK_FLAGS, StackOptions, stackOptions } from "../stack-options";

const HELP: string = `Usage: cdktf-safe-helm diff [stack] [options]

Shows what the next deploy will do to the cluster, and what was changed there by hand.
Run it in a synthesized CDKTF project. It changes neither the cluster nor the state.

Options:
${PLAN_HELP}
  --format <text|json|markdown>  Default: text
  --detailed-exitcode            Exit with 0 for nothing to report, 1 for an error, 2 for changes or drift
  -o, --output <folder>          The synthesized app. Default: "output" in cdktf.json, or cdktf.out
  --no-color                     Print no colours, as with NO_COLOR
  -h, --help                     Print this text

It needs helm 3.17 or later, kubectl, and terraform or tofu (see TERRAFORM_BINARY_NAME).
`;

const FORMATS = ["text", "json", "markdown"] as const;
const FLAGS = {
  ...STACK_FLAGS,
  format: { type: "string" },
  "detailed-exitcode": { type: "boolean" },
  "no-color": { type: "boolean" },
} as const satisfies Flags;

interface DiffOptions extends StackOptions {
  readonly format: (typeof FORMATS)[number];
  readonly detailedExitCode: boolean;
  readonly noColor: boolean;
}

export const diff: Command = {
  name: "diff",
  help: HELP,
  flags: FLAGS,
  async run(args, session) {
    const options = parseOptions(args);
    const { previewStack } = await import("../observe/stack.js");
    const { toReport } = await import("../report/entries.js");
    const report = toReport(await previewStack(options, session));
    return { output: print(report, options), exitCode: exitCodeOf(report, options.detailedExitCode) };
  },
};

export function parseOptions(args: string[]): DiffOptions {
  const parsed = parseArguments(args, FLAGS);
  const {
    format: wanted = "text",
    "detailed-exitcode": detailedExitCode = false,
    "no-color": noColor = false,
  } = parsed.values;
  const format = FORMATS.find((one) => one === wanted);
  if (!format) fail(`--format is "${wanted}"`, "pass text, json or markdown");
  return { ...stackOptions(parsed), format, detailedExitCode, noColor };
}

function print(report: Report, { format, noColor }: DiffOptions): string {
  if (format === "json") return `${JSON.stringify(report, null, 2)}\n`;
  return format === "markdown" ? toMarkdown(report) : toText(report, wantsColour() && !noColor);
}
