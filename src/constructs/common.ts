import { Construct } from "constructs";
import { driftRules } from "../delivery/drift-policy";
import { followMoves } from "../delivery/moves/app";
import { CommonOptions } from "../delivery/props/release";
import { addDependencies } from "../terraform/dependencies";
import { setDriftRules } from "../terraform/drift/rules";
import { checkProvider } from "../terraform/providers";
import { refuseHclOutput } from "../terraform/staging";

/** What every construct does first. */
export function applyCommonOptions(construct: Construct, options: CommonOptions): void {
  refuseHclOutput(construct);
  checkProvider(construct, options.helmProvider, "helm");
  addDependencies(construct, options.dependsOn);
  followMoves(construct);
  setDriftRules(construct, driftRules(construct, options));
}
