/** The snapshot that a server is serving, and the swap from one to the next. */
import { setImmediate } from "node:timers";
import { messageOf } from "../base/mod.ts";
import { type Dataset, type IpView, loadLedger, openDataset } from "../dataset/mod.ts";
import { fileVersion } from "../io/mod.ts";
import { lackedSignals, type Warning } from "../model/mod.ts";
import { collectGarbage } from "../platform/mod.ts";
import { allowListPath, type Install, pathOf, readAllowList, staleAt } from "../store/mod.ts";
import type { Served } from "./appliance.ts";
import { DamageWatch } from "./damage_watch.ts";

const WARNINGS_REUSED_MS = 100;

interface Current {
  install: Install;
  served: Served;
  watch: DamageWatch;
  /** The allow list's file as `served` reflects it. */
  allowListVersion: string;
  /** Releases the reference held while this snapshot is live. */
  release(): void;
}

export class Live {
  #current: Current | undefined;
  /** The last list that could be read. */
  #allowList: string[] | undefined;

  constructor(
    private readonly dataDir: string,
    private readonly onAllowList: (problem?: string) => void,
    private readonly warningsAbout: (install: Install) => Promise<Warning[]>,
  ) {}

  get served(): Served | undefined {
    return this.#current?.served;
  }

  get install(): Install | undefined {
    return this.#current?.install;
  }

  get watch(): DamageWatch | undefined {
    return this.#current?.watch;
  }

  /** Loads a snapshot that the ledger has been brought to, and serves it. On failure the old one stays. */
  async swapTo(install: Install): Promise<void> {
    const dataset = await openDataset(install.indexDir);
    const hold = referenceCounter(dataset);
    const release = hold();
    try {
      const stamp = await loadLedger(pathOf(this.dataDir, "ledger"));
      const allowListVersion = await fileVersion(allowListPath(this.dataDir));
      const ips = await this.#view(dataset);
      const watch = await DamageWatch.start(this.dataDir, install);
      // No await from here on: no request may get the old data after the stamp's time.
      const warnings = reusedBriefly(() => this.warningsAbout(install));
      const served = serve(install, { dataset, hold, ips, warnings, changes: stamp(Date.now()) });
      this.#replace({ install, served, watch, allowListVersion, release });
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Applies the allow list again if its file has changed. */
  async followAllowList(): Promise<void> {
    const allowListVersion = await fileVersion(allowListPath(this.dataDir));
    const current = this.#current;
    if (!current || current.allowListVersion === allowListVersion) return;
    const release = current.served.hold();
    try {
      const served = serve(current.install, { ...current.served, ips: await this.#view(current.served.dataset) });
      if (this.#current === current) this.#current = { ...current, served, allowListVersion };
    } finally {
      release();
    }
  }

  /** A feed without the allow list could cut the site off, so with no readable list there is no feed. */
  async #view(dataset: Dataset): Promise<IpView | undefined> {
    try {
      let warning: string | undefined;
      this.#allowList = await readAllowList(this.dataDir, (message) => warning = message);
      this.onAllowList(warning);
    } catch (error) {
      const effect = this.#allowList ? "The last readable allow list stays in force." : "No addresses are served.";
      this.onAllowList(`${messageOf(error)} ${effect}`);
    }
    return this.#allowList && await dataset.ips?.view(this.#allowList);
  }

  #replace(next: Current | undefined): void {
    const old = this.#current;
    this.#current = next;
    old?.watch.stop();
    // A request that took the old one in this turn of the event loop may still be using it, without a hold.
    if (old) setImmediate(old.release);
  }

  close(): void {
    this.#replace(undefined);
  }
}

function serve(
  { id, manifest }: Install,
  { dataset, changes, ips, hold, warnings }: Pick<Served, "dataset" | "changes" | "ips" | "hold" | "warnings">,
): Served {
  const ipId = ips?.allowListId ? `${id}-${ips.allowListId}` : id;
  return {
    id,
    ipId,
    manifest,
    lacks: lackedSignals(manifest),
    dataset,
    changes,
    ips,
    staleAt: staleAt(manifest),
    warnings,
    hold,
  };
}

/** The warnings come from several files, which a run of scans need not each read again. */
function reusedBriefly(read: Served["warnings"]): Served["warnings"] {
  let last: { at: number; warnings: Promise<Warning[]> } | undefined;
  return () => {
    const at = performance.now();
    if (!last || at - last.at > WARNINGS_REUSED_MS) last = { at, warnings: read() };
    return last.warnings;
  };
}

/** Counts who is using a dataset, and closes it after the last. */
function referenceCounter(dataset: Dataset): Served["hold"] {
  let count = 0;
  return () => {
    let held = true;
    count++;
    return () => {
      if (!held) return;
      held = false;
      if (--count > 0) return;
      dataset.close();
      // Its large arrays are outside the heap, where they would wait long for a collection to be due.
      setTimeout(collectGarbage);
    };
  };
}
