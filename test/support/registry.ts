import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { FileTree, tempFolder } from "./files";
import { listening, makeCertificate, packagedChart, tool } from "./repository";
import { sha256 } from "../../src/core/hash";
import { freePorts, Server, startServer } from "../../testbed/servers";

const PROGRAM = "docker-registry";
const MISSING = `These tests need ${PROGRAM} on PATH. On Debian or Ubuntu, run: apt-get install ${PROGRAM}`;

export const USERNAME = "robot";
export const PASSWORD = 'first s3cret:"$/';
export const NEXT_PASSWORD = "second-s3cret";

// The registry reads only bcrypt, which Node lacks.
const HASHES: Record<string, string> = {
  [PASSWORD]: "$2b$04$Zm9vYmFyYmF6cXV4cXV1eOXt6i4zJvVBYMVm.Lda.dgGOqc//PT/e",
  [NEXT_PASSWORD]: "$2b$04$YmFyZm9vcXV4YmF6cXV1eOUT/K.8Vu.yPQ8u/Css6ZgVCZDeezQpC",
};

/** Defines tests that need a registry. Without one, it says what to install, and fails in CI. */
export function describeWithRegistry(name: string, tests: () => void): void {
  if (spawnSync(PROGRAM, ["--version"]).status === 0) describe(name, tests);
  else if (process.env.CI === "true") test(name, () => Promise.reject(new Error(MISSING)));
  else process.stderr.write(`Not run: ${name}. ${MISSING}\n`);
}

/** A real OCI registry on loopback. A private one has TLS and a login, and a public one has neither. */
export class Registry {
  static async start(kind: "public" | "private"): Promise<Registry> {
    const folder = tempFolder({ htpasswd: `${USERNAME}:${HASHES[PASSWORD]}\n` });
    const file = (name: string) => join(folder, name);
    const [port] = await freePorts(1);
    const isPrivate = kind === "private";
    if (isPrivate) await makeCertificate(folder);
    const tls = isPrivate ? { certificate: file("tls.crt"), key: file("tls.key") } : undefined;
    const config = {
      version: "0.1",
      storage: { filesystem: { rootdirectory: file("data") } },
      http: { addr: `127.0.0.1:${port}`, tls },
      auth: isPrivate ? { htpasswd: { realm: "tests", path: file("htpasswd") } } : undefined,
    };
    writeFileSync(file("config.yml"), JSON.stringify(config));
    const env = { OTEL_TRACES_EXPORTER: "none" };
    const server = await listening(startServer(PROGRAM, ["serve", file("config.yml")], file("server.log"), env), port);
    return new Registry(folder, `127.0.0.1:${port}`, isPrivate, server);
  }

  private password = PASSWORD;

  private constructor(
    private readonly folder: string,
    readonly host: string,
    private readonly isPrivate: boolean,
    private readonly server: Server,
  ) {}

  get url(): string {
    return `oci://${this.host}/charts`;
  }

  get caFile(): string {
    return join(this.folder, "tls.crt");
  }

  /** Adds or replaces a version, and returns its digest. */
  async publish(name: string, version: string, build?: string, files?: FileTree): Promise<string> {
    const archive = packagedChart(name, version, build, files);
    writeFileSync(join(this.folder, "chart.tgz"), archive);
    const login = [`--ca-file=${this.caFile}`, `--username=${USERNAME}`, `--password=${this.password}`];
    await tool(this.folder, "helm", "push", "chart.tgz", this.url, ...(this.isPrivate ? login : ["--plain-http"]));
    return sha256(archive);
  }

  /** Replaces the stored bytes of an archive, as a failing disk would. */
  damage(digest: string, content: Buffer): void {
    writeFileSync(
      join(this.folder, "data/docker/registry/v2/blobs/sha256", digest.slice(0, 2), digest, "data"),
      content,
    );
  }

  rotatePassword(): void {
    this.password = NEXT_PASSWORD;
    writeFileSync(join(this.folder, "htpasswd"), `${USERNAME}:${HASHES[NEXT_PASSWORD]}\n`);
  }

  stop(): Promise<void> {
    return this.server.stop();
  }
}
