import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { npm, npmInstall, npmTool } from "./npm";
import { ROOT } from "../../testbed/tools";
import startSharedControlPlane from "../support/global-setup";

export const cdktfCli = () => npmTool("cdktf-cli@0.21.0", "cdktf");

/** The tarball, which is packed once a run. */
export const tarball = () => process.env.SAFE_HELM_TEST_TARBALL!;

/** A folder outside the checkout in which the tarball is installed. Projects below it find its node_modules. */
export const consumer = () => join(tarball(), "..", "consumer");

async function packAndInstall(): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "safe-helm-package-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const { stdout } = await npm(ROOT, "pack", "--json", "--pack-destination", folder);
  process.env.SAFE_HELM_TEST_TARBALL = join(folder, JSON.parse(stdout)[0].filename);
  await npmInstall(consumer(), tarball(), "tsx@4");
}

export default async function setup() {
  await startSharedControlPlane();
  await Promise.all([packAndInstall(), cdktfCli()]);
}
