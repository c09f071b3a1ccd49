import { resolve } from "node:path";
import { fail } from "../../core/errors";

/** The context key that names the `helm` executable for a project. */
export const HELM_CONTEXT: string = "cdktf-safe-helm:helmBinary";

/** The `helm` to run: that of SAFE_HELM_BINARY, the `configured` one, or the one on PATH. A path starts at the working directory. */
export function helmProgram(configured?: unknown): string {
  if (configured !== undefined && typeof configured !== "string") {
    fail(`the context ${HELM_CONTEXT} is not a string`, "set it to the name or the path of a helm executable");
  }
  const program = process.env.SAFE_HELM_BINARY || configured || "helm";
  return /[\\/]/.test(program) ? resolve(program) : program;
}
