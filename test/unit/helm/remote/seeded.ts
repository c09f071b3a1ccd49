import { ChartSource } from "../../../../src";
import { sha256 } from "../../../../src/core/hash";
import { LockEntry } from "../../../../src/helm/remote/lock-file";
import { FileTree, writeFiles } from "../../../support/files";
import { packagedChart } from "../../../support/repository";
import { User } from "../../../support/repository-user";

/** Never reached: these users have no helm. */
export const URL = "https://charts.example.com/stable";
export const NEEDS_HELM = "helm is needed to fetch";

export const chart = (name: string, version: string) => ChartSource.fromRepository({ url: URL, name, version });

export function entry(name: string, requested: string, version = requested): LockEntry {
  return { repository: URL, name, requested, version, sha256: sha256(packagedChart(name, version)) };
}

export const lockOf = (...charts: unknown[]) => JSON.stringify({ formatVersion: 1, charts }, null, 2);

/** A user who has these charts in the lock and in the cache. */
export function warmUser(entries: LockEntry[], files: FileTree = {}): User {
  const user = new User(undefined, { "helm-charts.lock.json": lockOf(...entries), ...files });
  for (const one of entries) writeFiles("/", { [user.cachePath(one.sha256)]: packagedChart(one.name, one.version) });
  return user;
}
