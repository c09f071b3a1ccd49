import { setTimeout } from "node:timers/promises";

/** Polls until a condition holds. */
export async function eventually(condition: () => Promise<unknown>): Promise<void> {
  for (let attempt = 0; attempt < 1200; attempt++) {
    if (await condition()) return;
    await setTimeout(100);
  }
  throw new Error(`Never became true: ${condition}`);
}
