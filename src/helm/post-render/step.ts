import { IConstruct } from "constructs";
import { ValueMap } from "../../core/value";
import { Files } from "../chart/chart";

/** One post-renderer, checked and staged. */
export interface Step {
  /** What `assets/post-render.cjs` is told. It has a `type` and a `label`, and may hold tokens. */
  readonly instructions: ValueMap;
  /** The files whose edits upgrade the release. */
  readonly files: Files;
}

/** Makes the step for one release. `prop` names the post-renderer in errors, and `namespace` is the release's. */
export type StepBuilder = (scope: IConstruct, prop: string, namespace: string) => Step;
