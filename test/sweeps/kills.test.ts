import fc from "fast-check";
import { killableStack } from "../support/kills";

const SEED = 12;

/** Distinct writes of an apply that makes `count`. */
function points(count: number, wanted: number): number[] {
  const distinct = fc.uniqueArray(fc.integer({ min: 1, max: count }), { minLength: wanted, maxLength: wanted });
  return fc.sample(fc.noBias(distinct), { seed: SEED + count, numRuns: 1 })[0];
}

test.concurrent("one apply recovers from an install killed at each of 7 seeded writes", async () => {
  const whole = await killableStack();
  const count = await whole.apply("install").finally(whole.stop);
  for (const point of points(count!, 7)) {
    const stack = await killableStack();
    await stack.killAndRecover("install", (_, at) => at === point).finally(stack.stop);
  }
});

test.concurrent.each([
  ["upgrade", 6],
  ["crd", 7],
] as const)("one apply recovers from the phase %s killed at each of %d seeded writes", async (phase, wanted) => {
  const stack = await killableStack();
  try {
    await stack.apply("install");
    // Later applies also prune old revisions, so they make at least as many writes.
    const count = await stack.apply(phase);
    for (const point of points(count!, wanted)) await stack.killAndRecover(phase, (_, at) => at === point);
  } finally {
    stack.stop();
  }
});
