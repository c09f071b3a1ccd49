import { Value, ValueMap } from "../../core/value";
import { ImageOverride } from "../../helm/post-render/patch";

/** A post-renderer as synth described it, with the values of its tokens filled in. */
export type Step = ExecutableStep | PatchesStep;

export interface ExecutableStep {
  readonly type: "executable";
  /** How a message names the step. */
  readonly label: string;
  /** A name on PATH, or a path within `folder`. */
  readonly program: string;
  readonly args: Value[];
  /** The staged files, relative to the stack's folder. */
  readonly folder?: string;
  /** The staged files that need their run bit, which a zip of the stack loses. */
  readonly executables?: string[];
}

export interface PatchesStep extends Edits {
  readonly type: "patches";
  readonly label: string;
  /** The release's, where a target names a namespace. */
  readonly namespace?: string;
}

/** What Kustomize is asked to do. */
export interface Edits {
  readonly patches: Patch[];
  readonly images: ImageOverride[];
  readonly labels?: ValueMap;
  readonly annotations?: ValueMap;
}

export interface Patch {
  readonly target: ValueMap;
  readonly patch: ValueMap | Value[];
  readonly optional?: boolean;
}
