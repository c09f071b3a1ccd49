import { resolve } from "node:path";
import { parseArgs, ParseArgsConfig } from "node:util";
import { fail } from "../core/errors";

export const HELP: string = `Usage: cdktf-safe-helm diff [stack] [options]

Shows what the next deploy will do to the cluster, and what was changed there by hand.
Run it in a synthesized CDKTF project. It changes neither the cluster nor the state.

Options:
  --plan <file>                  Read a saved plan, binary or JSON, instead of making one
  --var <name=value>             Set a Terraform variable for the plan (repeatable)
  --var-file <file>              Read Terraform variables from a file (repeatable)
  --kubeconfig [alias=]<file>    Reach the cluster through this file, not the provider's settings
  --context [alias=]<name>       Reach the cluster through this context
  --format <text|json|markdown>  Default: text
  --detailed-exitcode            Exit with 0 for nothing to report, 1 for an error, 2 for changes or drift
  -o, --output <folder>          The synthesized app. Default: "output" in cdktf.json, or cdktf.out
  --no-color                     Print no colours, as with NO_COLOR
  -h, --help                     Print this text

It needs helm 3.17 or later, kubectl, and terraform or tofu (see TERRAFORM_BINARY_NAME).
`;

const FORMATS = ["text", "json", "markdown"] as const;
const FLAGS = {
  plan: { type: "string" },
  var: { type: "string", multiple: true },
  "var-file": { type: "string", multiple: true },
  kubeconfig: { type: "string", multiple: true },
  context: { type: "string", multiple: true },
  format: { type: "string" },
  "detailed-exitcode": { type: "boolean" },
  output: { type: "string", short: "o" },
  "no-color": { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const satisfies ParseArgsConfig["options"];
const SEE_HELP: string = "see cdktf-safe-helm --help";

export interface Options {
  readonly stack?: string;
  readonly output?: string;
  readonly plan?: string;
  /** Arguments for `terraform plan`. */
  readonly planArgs: string[];
  readonly kubeconfigs: string[];
  readonly contexts: string[];
  readonly format: (typeof FORMATS)[number];
  readonly detailedExitCode: boolean;
  readonly noColor: boolean;
}

/** The options of `diff`, or nothing if the user asks for help. */
export function parseOptions(args: string[]): Options | undefined {
  const { values, positionals } = parse(args);
  const [command, stack, ...rest] = positionals;
  if (values.help || command === "help") return undefined;
  if (command !== "diff") fail(command ? `"${command}" is not a command` : "no command was given", SEE_HELP);
  if (rest.length > 0) fail("diff takes one stack", "run it once for each");
  const format = FORMATS.find((one) => one === (values.format ?? "text"));
  if (!format) fail(`--format is "${values.format}"`, "pass text, json or markdown");
  const planArgs = [
    ...(values["var-file"] ?? []).map((file) => `-var-file=${resolve(file)}`),
    ...(values.var ?? []).map((variable) => `-var=${variable}`),
  ];
  if (values.plan && planArgs.length > 0) fail("a saved plan already has its variables", "remove --var and --var-file");
  return {
    stack,
    output: values.output,
    plan: values.plan,
    planArgs,
    kubeconfigs: values.kubeconfig ?? [],
    contexts: values.context ?? [],
    format,
    detailedExitCode: values["detailed-exitcode"] ?? false,
    noColor: values["no-color"] ?? false,
  };
}

function parse(args: string[]): ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch (error) {
    return fail((error as Error).message.split(/\.\s/)[0], SEE_HELP);
  }
}
