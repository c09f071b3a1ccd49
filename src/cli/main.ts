#!/usr/bin/env node
import { constants } from "node:os";
import { diff } from "./diff";
import { Secrets } from "./mask/secrets";
import { HELP, Options, parseOptions } from "./options";
import { Progress } from "./progress";
import { toMarkdown } from "./report/markdown";
import { exitCodeOf, Report } from "./report/model";
import { printable, toText } from "./report/text";
import { Workspace } from "./workspace";
import { InputError } from "../core/errors";

function format(report: Report, options: Options): string {
  if (options.format === "json") return `${JSON.stringify(report, null, 2)}\n`;
  if (options.format === "markdown") return toMarkdown(report);
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const wanted = FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY && TERM !== "dumb";
  return toText(report, wanted && !NO_COLOR && !options.noColor);
}

async function runDiff(options: Options, secrets: Secrets): Promise<Report> {
  const workspace = new Workspace();
  const progress = new Progress(process.stderr);
  process.on("exit", () => workspace.closeNow());
  let interruption: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      interruption = 128 + constants.signals[signal];
      void workspace.close();
    });
  }
  try {
    return await diff(options, workspace, secrets, progress);
  } finally {
    progress.end();
    await workspace.close();
    // Whatever came of a run whose programs were stopped means nothing.
    if (interruption) process.exit(interruption);
  }
}

async function main(): Promise<number> {
  const secrets = new Secrets();
  // A pager that is closed early is no fault.
  process.stdout.on("error", () => undefined);
  try {
    const options = parseOptions(process.argv.slice(2));
    const report = options && (await runDiff(options, secrets));
    process.stdout.write(report ? format(report, options) : HELP);
    return report ? exitCodeOf(report, options.detailedExitCode) : 0;
  } catch (error) {
    const message = error instanceof InputError ? error.message.replace(/\s*\n\s*/g, " ") : (error as Error).stack;
    process.stderr.write(`cdktf-safe-helm: ${printable(secrets.mask(message ?? String(error)))}\n`);
    return 1;
  }
}

void main().then((code) => (process.exitCode = code));
