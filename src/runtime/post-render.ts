// The program that Helm runs for a chain of post-renderers.
import { readSteps } from "./post-render/arguments";
import { hideTokens } from "./post-render/hide-tokens";
import { takeHookMatches, withMatchedOptional } from "./post-render/hook-matches";
import { runStep } from "./post-render/run-step";

async function main(): Promise<void> {
  const rendered = takeHookMatches(Buffer.concat(await process.stdin.toArray()));
  let { manifests } = rendered;
  // Ctrl-C reaches the running step too, which then fails. This process has to outlive it, to clean up.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => (process.exitCode = 1));
  const { steps, tokenValues } = readSteps(process.argv.slice(2));
  for (const [index, step] of steps.entries()) {
    try {
      manifests = runStep(withMatchedOptional(step, `postRenderers[${index}]`, rendered.matches), manifests);
    } catch (error) {
      const reason = hideTokens((error as Error).message, tokenValues);
      console.error(`postRenderers[${index}] (${step.label}), step ${index + 1} of ${steps.length}, failed: ${reason}`);
      process.exitCode = 1;
      return;
    }
  }
  process.stdout.write(manifests);
}

void main();
