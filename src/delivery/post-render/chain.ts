import type { ReleasePostrender } from "@cdktf/provider-helm/lib/release";
import { IConstruct } from "constructs";
import { stepArguments } from "./arguments";
import { fail } from "../../core/errors";
import { fingerprint } from "../../helm/chart/fingerprint";
import { stageProgram } from "../../terraform/staging";
import { PostRenderer } from "../post-renderer";

export interface PostRenderChain {
  /** The provider's `postrender` attribute. */
  readonly postrender?: ReleasePostrender;
  /** Comments that name every staged file. */
  readonly fingerprint: string;
}

/** Stages a release's post-renderers behind the one program that Helm allows. */
export function postRenderChain(
  scope: IConstruct,
  namespace: string,
  renderers: readonly PostRenderer[] = [],
): PostRenderChain {
  if (!Array.isArray(renderers)) fail("postRenderers is not a list", "pass [renderer]");
  if (renderers.length === 0) return { fingerprint: "" };
  const steps = renderers.map((renderer, index) => {
    const prop = `postRenderers[${index}]`;
    if (!renderer?._build) {
      fail(`${prop} is not a PostRenderer`, "make one with PostRenderer.fromPatches or fromExecutable");
    }
    return renderer._build(scope, prop, namespace);
  });
  return {
    postrender: {
      binaryPath: "node",
      args: [stageProgram(scope, "post-render"), ...steps.flatMap((step) => stepArguments(scope, step.instructions))],
    },
    fingerprint: steps
      .map((step, index) => (step.files.size > 0 ? fingerprint(`postRenderers[${index}]`, step.files) : ""))
      .join(""),
  };
}
