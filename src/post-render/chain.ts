import type { ReleasePostrender } from "@cdktf/provider-helm/lib/release";
import { IConstruct } from "constructs";
import { PostRenderer } from "./post-renderer";
import { asset } from "../assets";
import { fingerprint } from "../chart/fingerprint";
import { fail } from "../errors";
import { encodeText } from "../terraform/encode";
import { stageFile } from "../terraform/staging";
import { toJson } from "../values/serialize";

const RUNNER: string = "post-render.cjs";

export interface PostRenderChain {
  /** The provider's `postrender` attribute. */
  readonly postrender?: ReleasePostrender;
  /** Comments that name every staged file. */
  readonly fingerprint: string;
}

/** Stages a release's post-renderers behind the one program that Helm allows. */
export function postRenderChain(scope: IConstruct, renderers: readonly PostRenderer[] = []): PostRenderChain {
  if (renderers.length === 0) return { fingerprint: "" };
  const steps = renderers.map((renderer, index) => {
    const prop = `postRenderers[${index}]`;
    if (!renderer?._build) fail(`${prop} is not a PostRenderer`, "make one with PostRenderer.fromExecutable");
    return renderer._build(scope, prop);
  });
  const runner = stageFile(scope, RUNNER, () => asset(RUNNER));
  return {
    postrender: { binaryPath: "node", args: [runner, ...steps.map((step) => encodeText(toJson(step.instructions)))] },
    fingerprint: steps
      .map((step, index) => (step.files.size > 0 ? fingerprint(`postRenderers[${index}]`, step.files) : ""))
      .join(""),
  };
}
