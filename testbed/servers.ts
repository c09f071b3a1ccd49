import { ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { AddressInfo, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";

// The server is tied to a pipe that this process holds. However this process ends, even by SIGKILL, the pipe closes and
// the server is stopped by its id.
const TETHER = `
exec 3<&0
"$@" </dev/null 3<&- &
server=$!
(read -r _ <&3; kill -9 "$server" 2>/dev/null) &
wait "$server"`;

export interface Server {
  /** Waits until `ready` is true, and fails with the log if the server ends or takes too long. */
  until(ready: () => Promise<boolean>): Promise<void>;
  stop(): Promise<void>;
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Starts a server that cannot outlive this process. */
export function startServer(program: string, args: string[], log: string, env: NodeJS.ProcessEnv = {}): Server {
  const output = openSync(log, "w");
  const child: ChildProcess = spawn("sh", ["-c", TETHER, "sh", program, ...args], {
    stdio: ["pipe", output, output],
    detached: true,
    env: { PATH: process.env.PATH, ...env },
  });
  closeSync(output);
  const exited = once(child, "exit");
  return {
    async until(ready) {
      for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline;) {
        if (await ready().catch(() => false)) return;
        await setTimeout(100);
      }
      throw new Error(`${program} did not become ready:\n${readFileSync(log, "utf8").slice(-3000)}`);
    },
    async stop() {
      child.stdin!.destroy();
      await exited;
    },
  };
}
