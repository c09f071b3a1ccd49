import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Credentials, readCredentials, redact } from "./credentials";
import { entriesFor, HelmRepository } from "./helm-repositories";
import { pullFailed, PullFailure } from "./pull-failure";
import { ChartRequest, describe, isOci } from "./request";
import { Scratch, withScratch } from "./scratch";
import { readUserFile } from "../../core/files";
import * as commands from "../client/commands";
import { registryConfig } from "../client/environment";
import { runHelm } from "../client/run";

/** The name of the one entry in the repository list that Helm is given. */
const ENTRY: string = "source";

export interface PullOptions {
  readonly helm: string;
  readonly timeoutSeconds: number;
  /** The indexes that this app has downloaded, by repository. Some are tens of megabytes. */
  readonly indexes: Map<string, Buffer>;
}

export interface Pulled {
  readonly archive: Buffer;
  /** The tag that a registry served it under. */
  readonly tag?: string;
}

/** Runs helm, and returns how it failed, if it did. Not writing the file `makes` is a failure too. */
type Helm = (command: commands.HelmCommand, env: NodeJS.ProcessEnv, makes?: string) => PullFailure | undefined;

/**
 * Downloads a chart with `helm pull`. Logins go to Helm in files, as arguments would show in the process list. Helm
 * gets a repository list and caches of its own: it fails on any stale entry in the user's, and must not change them.
 */
export function pull(request: ChartRequest, version: string, options: PullOptions): Pulled {
  const credentials = readCredentials(request.access);
  const { caFile } = request.access;
  if (caFile) readUserFile(caFile, "chart caFile");
  return withScratch((scratch) => {
    const downloads = join(scratch.folder, "downloads");
    mkdirSync(downloads);
    const wanted = { version, destination: downloads };
    const helm = helmIn(scratch, request, version, options);
    const failure = isOci(request.repository)
      ? fromRegistry(request, credentials, wanted, scratch, helm)
      : fromRepository(request, credentials, wanted, scratch, helm, options);
    if (failure) pullFailed(request, version, failure, options.timeoutSeconds);
    const [file] = readdirSync(downloads);
    const tag = isOci(request.repository) ? file.slice(request.name.length + 1, -".tgz".length) : undefined;
    return { archive: readFileSync(join(downloads, file)), tag: tag?.replaceAll("_", "+") };
  });
}

function helmIn({ folder }: Scratch, request: ChartRequest, version: string, options: PullOptions): Helm {
  return (command, env, makes) => {
    const { ok, timedOut, stdout, stderr } = runHelm(options.helm, command, {
      neededFor: `to fetch ${describe(request, version)}`,
      timeoutSeconds: options.timeoutSeconds,
      env: {
        HELM_REPOSITORY_CONFIG: join(folder, "no-repositories.yaml"),
        HELM_REPOSITORY_CACHE: folder,
        HELM_CONTENT_CACHE: join(folder, "content"),
        ...env,
      },
    });
    return ok && (!makes || existsSync(makes)) ? undefined : { timedOut, output: `${stdout}\n${stderr}` };
  };
}

function fromRegistry(
  { repository, name, access, plainHttp }: ChartRequest,
  credentials: Credentials | undefined,
  wanted: commands.PullOptions,
  scratch: Scratch,
  helm: Helm,
): PullFailure | undefined {
  const env = credentials && {
    HELM_REGISTRY_CONFIG: scratch.secretFile(registryConfig([{ url: repository, ...credentials }])),
  };
  const caFile = access.caFile && resolve(access.caFile);
  const failure = helm(commands.pull(`${repository}/${name}`, { ...wanted, caFile, plainHttp }), env ?? {});
  return failure && { ...failure, output: redact(failure.output, credentials) };
}

function fromRepository(
  { repository, query, name, access }: ChartRequest,
  credentials: Credentials | undefined,
  wanted: commands.PullOptions,
  scratch: Scratch,
  helm: Helm,
  { indexes }: PullOptions,
): PullFailure | undefined {
  const index = join(scratch.folder, `${ENTRY}-index.yaml`);
  const url = repository + query;
  const given = { ...(query && { url }), ...credentials, ...(access.caFile && { caFile: resolve(access.caFile) }) };
  const attempt = (entry: HelmRepository): PullFailure | undefined => {
    const env = { HELM_REPOSITORY_CONFIG: scratch.secretFile({ repositories: [entry] }) };
    // What a repository lists can depend on who asks.
    const key = JSON.stringify([url, entry.username]);
    if (indexes.has(key)) writeFileSync(index, indexes.get(key)!);
    // Most versions of Helm 3 exit with 0 when an update fails.
    const updateFailure = indexes.has(key) ? undefined : helm(commands.repoUpdate, env, index);
    const failure = updateFailure ?? helm(commands.pull(`${ENTRY}/${name}`, wanted), env);
    if (!failure) indexes.set(key, readFileSync(index));
    return failure;
  };

  // The user's own entries bring their logins and certificates. One that has gone stale must not be the last word.
  let first: PullFailure | undefined;
  for (const own of [...entriesFor(repository), { url }]) {
    const entry: HelmRepository = { ...own, ...given, name: ENTRY };
    const failure = attempt(entry);
    if (!failure) return undefined;
    first ??= { ...failure, output: redact(failure.output, entry) };
    if (failure.timedOut) break;
  }
  return first;
}
