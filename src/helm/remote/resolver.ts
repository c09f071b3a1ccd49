import { readCached, writeCached } from "./cache";
import { changeLock, locksVersion, LockEntry, readLock, requestKey } from "./lock-file";
import { notice } from "./notice";
import { pull } from "./pull";
import { ChartRequest, describe } from "./request";
import { LOCK_FILE, Settings } from "./settings";
import { isVersion, unpack, unpackDownload } from "./unpack";
import { Update, updateFor } from "./updates";
import { fail } from "../../core/errors";
import { sha256 } from "../../core/hash";
import { memo } from "../../core/memo";
import { Chart } from "../chart/chart";

/** One version of a chart, with its content. */
interface Found {
  readonly entry: LockEntry;
  readonly chart: Chart;
}

/** Turns one app's requests into charts: from the lock and the cache where it can, and from the network otherwise. */
export class ChartResolver {
  private entries: LockEntry[];
  private readonly resolved: Map<string, Found> = new Map();
  private readonly indexes: Map<string, Buffer> = new Map();
  private readonly usedSelectors: Set<string> = new Set();

  constructor(private readonly settings: Settings) {
    this.entries = readLock(settings.lockFile);
  }

  chart(request: ChartRequest): Chart {
    return memo(this.resolved, requestKey(request), () => this.resolve(request)).chart;
  }

  /** Does what has to wait until the app has asked for all of its charts. */
  finish(): void {
    const { updates, mode, lockFile } = this.settings;
    const unused = updates.find((selector) => !this.usedSelectors.has(selector));
    if (unused) {
      const used = [...this.resolved.values()].map(({ entry }) => `${entry.name}@${entry.version}`);
      fail(`SAFE_HELM_UPDATE names "${unused}", which this app does not fetch`, `choose from ${used.join(", ")}`);
    }
    if (mode !== "prune") return;
    const isUsed = (entry: LockEntry): boolean => this.resolved.has(requestKey(entry));
    changeLock(lockFile, (entries) => {
      for (const entry of entries) if (!isUsed(entry)) notice(`unlocked ${describe(entry, entry.requested)}`);
      return entries.filter(isUsed);
    });
  }

  private resolve(request: ChartRequest): Found {
    const { mode, updates, lockFile } = this.settings;
    const locked = entryFor(this.entries, request);
    if (!locked && mode === "frozen") {
      fail(
        `${describe(request, request.requested)} is not in ${lockFile}, and SAFE_HELM_LOCK=frozen forbids adding it`,
        "synthesize once without that variable, and commit the lock file",
      );
    }
    const update = updateFor(updates, request, locked);
    update.selectors.forEach((selector) => this.usedSelectors.add(selector));
    // An exact version may already be locked as the result of a range.
    const known = locked ?? this.entries.find((entry) => locksVersion(entry, request, request.requested));
    const cached = known && update.selectors.length === 0 ? this.fromCache(request, known) : undefined;
    const found = cached ?? this.fromNetwork(request, update.resolve ? undefined : known?.version, update);
    if (locked?.version === found.entry.version && locked.sha256 === found.entry.sha256) return found;
    // Another synth may have locked this request meanwhile, and then its choice stands.
    return this.record(found.entry, locked, update) ? found : this.resolve(request);
  }

  private fromCache(request: ChartRequest, { version, sha256: digest }: LockEntry): Found | undefined {
    const archive = readCached(this.settings.cacheFolder, digest);
    if (!archive) return undefined;
    const chart = unpack(archive, request, version);
    if (!isVersion(chart, request, version)) {
      fail(
        `${LOCK_FILE} gives ${describe(request, version)} the sha256 of version ${chart.metadata.version}`,
        "delete that entry, and synthesize again",
      );
    }
    return { chart, entry: entryOf(request, version, digest) };
  }

  private fromNetwork(request: ChartRequest, pinned: string | undefined, update: Update): Found {
    const version = pinned ?? request.requested;
    notice(`fetching ${describe(request, version)}`);
    const { helm, timeoutSeconds, cacheFolder } = this.settings;
    const { archive, tag } = pull(request, version, { helm, timeoutSeconds, indexes: this.indexes });
    const chart = unpackDownload(archive, request, version);
    // Helm answers a request for 1.0.0 with 1.0.0+rebuilt, which must not pass for a version that is not locked yet.
    const entry = entryOf(request, pinned ?? tag ?? chart.metadata.version, sha256(archive));
    this.checkDigest(this.entries, entry, update);
    writeCached(cacheFolder, archive);
    return { chart, entry };
  }

  /** Writes an entry, unless the lock no longer has what it had for that request. */
  private record(entry: LockEntry, before: LockEntry | undefined, update: Update): boolean {
    this.entries = changeLock(this.settings.lockFile, (entries) => {
      const now = entryFor(entries, entry);
      if (now && now.version !== before?.version && now.version !== entry.version) return entries;
      this.checkDigest(entries, entry, update);
      const others = entries.filter((other) => other !== now);
      return [
        entry,
        ...others.map((one) => (locksVersion(one, entry, entry.version) ? { ...one, sha256: entry.sha256 } : one)),
      ];
    });
    if (!this.entries.includes(entry)) return false;
    const was = before && before.version !== entry.version ? ` (was ${before.version})` : "";
    notice(`locked ${describe(entry, entry.version)}${was} in ${LOCK_FILE}`);
    return true;
  }

  private checkDigest(entries: LockEntry[], entry: LockEntry, update: Update): void {
    const locked = entries.find((other) => locksVersion(other, entry, entry.version));
    if (!locked || locked.sha256 === entry.sha256 || update.accepted.includes(entry.sha256)) return;
    const { updates, mode } = this.settings;
    const selectors = [...updates, `${entry.name}@sha256:${entry.sha256}`].join(",");
    fail(
      `${describe(entry, entry.version)} differs from ${LOCK_FILE}: ` +
        `the lock has sha256:${locked.sha256}, but the server sent sha256:${entry.sha256}`,
      `if you trust the new content, synthesize once with SAFE_HELM_UPDATE=${selectors}` +
        `${mode === "frozen" ? " and without SAFE_HELM_LOCK=frozen" : ""}, and commit the lock file`,
    );
  }
}

function entryFor(entries: LockEntry[], request: ChartRequest | LockEntry): LockEntry | undefined {
  return entries.find((entry) => requestKey(entry) === requestKey(request));
}

function entryOf({ repository, name, requested }: ChartRequest, version: string, digest: string): LockEntry {
  return { repository, name, requested, version, sha256: digest };
}
