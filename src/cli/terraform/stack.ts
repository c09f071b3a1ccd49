import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fail } from "../../core/errors";
import { readUserFile } from "../../core/files";
import { at, Json, keysOf, textAt } from "../json";

export interface Stack {
  readonly name: string;
  /** Where Terraform runs. */
  readonly folder: string;
  /** Its cdk.tf.json. */
  readonly config: Json;
}

/** Finds a synthesized stack of the project in the working directory. */
export function findStack(wanted: string | undefined, output: string | undefined): Stack {
  const app = output ?? ((existsSync("cdktf.json") && textAt(readJsonFile("cdktf.json"), "output")) || "cdktf.out");
  const manifest = join(app, "manifest.json");
  const stacks = existsSync(manifest) ? at(readJsonFile(manifest), "stacks") : {};
  const names = keysOf(stacks);
  if (names.length === 0) fail(`no stack is synthesized in ${app}`, "run cdktf synth, in the project's folder");
  if (wanted === undefined && names.length > 1) fail("the app has several stacks", `name one of ${names.join(", ")}`);
  const name = wanted ?? names[0];
  if (!names.includes(name)) {
    fail(`the stack "${name}" is not synthesized`, `run cdktf synth, or name one of ${names.join(", ")}`);
  }
  const folder = resolve(app, textAt(stacks, name, "workingDirectory"));
  const config = join(folder, "cdk.tf.json");
  if (!existsSync(config)) fail(`the stack "${name}" has no cdk.tf.json`, "run cdktf synth, without --hcl");
  return { name, folder, config: readJsonFile(config) };
}

/** Reads a JSON file. The parser's own message is not passed on, as it quotes the text. */
export function readJsonFile(path: string): Json {
  const bytes = readUserFile(path, "the file");
  try {
    // PowerShell redirects output as UTF-16.
    return JSON.parse(new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes));
  } catch {
    return fail(`${path} is not valid JSON`, "correct it, or write it again");
  }
}
