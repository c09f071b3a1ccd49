import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "./files";
import { exec } from "../../testbed/exec";
import { Terraform } from "../../testbed/terraform";

const LOCK = ".terraform.lock.hcl";
const PROVIDERS = join(".terraform", "providers");
const installed = new Map<string, string>();

/**
 * Terraform spends half of a small apply on the checksums of its providers, and most of an `init`. So this drops them
 * from the lock file, and links the providers that an earlier stack of the same test file has installed.
 */
export class QuickTerraform extends Terraform {
  protected async init(config: any): Promise<void> {
    const { backend, ...settings } = config.terraform;
    const key = JSON.stringify([this.program, readFileSync(this.env.TF_CLI_CONFIG_FILE!, "utf8"), settings]);
    // A stack also needs the providers of its modules, and of what only its state still has.
    const isFresh = !config.module && !existsSync(join(this.folder, ".terraform"));
    if (isFresh && installed.has(key)) {
      const cwd = tempFolder({ "main.tf.json": JSON.stringify({ terraform: { backend } }) });
      await exec(this.program, ["init"], { cwd, env: { ...this.env, TF_DATA_DIR: join(this.folder, ".terraform") } });
      return copyProviders(installed.get(key)!, this.folder);
    }
    await super.init(config);
    const lock = join(this.folder, LOCK);
    if (!existsSync(lock)) return;
    writeFileSync(lock, readFileSync(lock, "utf8").replace(/^ *hashes = \[[^\]]*\]\n/gm, ""));
    if (isFresh) copyProviders(this.folder, installed.set(key, tempFolder()).get(key)!);
  }
}

function copyProviders(from: string, to: string): void {
  rmSync(join(to, PROVIDERS), { recursive: true, force: true });
  for (const path of [LOCK, PROVIDERS]) {
    cpSync(join(from, path), join(to, path), { recursive: true, verbatimSymlinks: true });
  }
}
