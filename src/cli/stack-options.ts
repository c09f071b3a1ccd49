import { resolve } from "node:path";
import { Arguments, Flags } from "./command";
import { fail } from "../core/errors";

/** The flags of every command that plans a stack and reaches its clusters. */
export const STACK_FLAGS = {
  plan: { type: "string" },
  var: { type: "string", multiple: true },
  "var-file": { type: "string", multiple: true },
  kubeconfig: { type: "string", multiple: true },
  context: { type: "string", multiple: true },
  output: { type: "string", short: "o" },
} as const satisfies Flags;

/** The help for those of the flags that choose the plan and the clusters. */
export const PLAN_HELP: string = `  --plan <file>                  Read a saved plan, binary or JSON, instead of making one
  --var <name=value>             Set a Terraform variable for the plan (repeatable)
  --var-file <file>              Read Terraform variables from a file (repeatable)
  --kubeconfig [alias=]<file>    Reach the cluster through this file, not the provider's settings
  --context [alias=]<name>       Reach the cluster through this context`;

export interface StackOptions {
  readonly stack?: string;
  readonly output?: string;
  readonly plan?: string;
  /** Arguments for `terraform plan`. */
  readonly planArgs: string[];
  readonly kubeconfigs: string[];
  readonly contexts: string[];
}

export function stackOptions({ values, positionals }: Arguments<typeof STACK_FLAGS>): StackOptions {
  const [command, stack, ...rest] = positionals;
  if (rest.length > 0) fail(`${command} takes one stack`, "run it once for each");
  const planArgs = [
    ...(values["var-file"] ?? []).map((file) => `-var-file=${resolve(file)}`),
    ...(values.var ?? []).map((variable) => `-var=${variable}`),
  ];
  if (values.plan && planArgs.length > 0) fail("a saved plan already has its variables", "remove --var and --var-file");
  const { output, plan, kubeconfig = [], context = [] } = values;
  return { stack, output, plan, planArgs, kubeconfigs: kubeconfig, contexts: context };
}
