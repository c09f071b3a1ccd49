import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Scenario, withCdktf } from "./scenario";
import { Terraform } from "../../../testbed/terraform";
import { pinnedTools } from "../../../testbed/tools";
import { INTEGER } from "../../support/crds";
import { tempFolder } from "../../support/files";
import { Project } from "../../support/project";

test("a stack's folder applies elsewhere, without its project and with only terraform on PATH", async () => {
  const project = await Project.create();
  const scenario = new Scenario(project, withCdktf);
  await scenario.synth("copied", { size: INTEGER });
  const [copy, bin] = [join(tempFolder(), "another place"), tempFolder()];
  cpSync(project.terraform.folder, copy, { recursive: true });
  rmSync(project.folder, { recursive: true });
  symlinkSync(join(pinnedTools().bin, "terraform"), join(bin, "terraform"));
  const terraform = new Terraform(copy, { ...project.env, PATH: bin });

  await terraform.apply();

  await scenario.expectLive("copied", { size: INTEGER });
  expect(await terraform.assertEmptyPlan()).toContain("No changes.");
});
