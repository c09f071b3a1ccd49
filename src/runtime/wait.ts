// The program behind `waitFor`, and an Application's `wait`.
import { setTimeout } from "node:timers/promises";
import { openCluster, serve } from "./cluster/serve";
import { markApplication } from "./wait/mark";
import { poll } from "./wait/poll";
import { Field } from "../core/tree";
import { targetOf, unmetIn, WAIT } from "../helm/wait-for";
import { connect } from "../kube/api";

interface Request {
  readonly construct: string;
  readonly stack: string;
  readonly wait: Field;
  /** An annotation to put on the Application that is waited for. */
  readonly mark?: string;
}

serve<Request>(async ({ connection, request }) => {
  const { waitFor } = WAIT.parse(request.wait);
  const { send } = await openCluster(connection);
  const failure = await poll(waitFor, {
    async look() {
      // A client remembers which kinds are served, and an operator may be about to add one.
      const api = await connect(send, "the provider's address");
      if (request.mark) await markApplication(api, send, targetOf(waitFor[0]), request.mark);
      return unmetIn(api, waitFor);
    },
    now: () => performance.now(),
    sleep: setTimeout,
    say: console.log,
  });
  if (!failure) return;
  throw new Error(
    `\n[${request.construct}] timed out waiting for:\n\n${failure.map((line) => `  ${line}\n`).join("")}\n` +
      `Nothing is reinstalled, and the next apply waits again. To see why, run:\n\n` +
      `  cdktf-safe-helm status ${request.stack}`,
  );
});
