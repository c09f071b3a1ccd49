import { installTools, pinnedTools, Tools } from "../../../testbed/tools";

export const HELMS: [string, Tools][] = [
  ["Helm 3", pinnedTools()],
  ["Helm 4", installTools("kubernetes-helm=4.2.0")],
];
