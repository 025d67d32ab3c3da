import type { Changes, Dataset, IpView } from "../dataset/mod.ts";
import type { Manifest, Signal, Status, Warning } from "../model/mod.ts";

/** One snapshot as it is being served. A request takes all of its answer from one of these. */
export interface Served {
  /** For `X-Snapshot-Id` and `snapshot=`. */
  readonly id: string;
  /** The same for the IP routes, where the site's allow list is part of it. */
  readonly ipId: string;
  readonly manifest: Manifest;
  readonly lacks: readonly Signal[];
  readonly dataset: Dataset;
  readonly changes: Changes;
  /** Undefined if the dataset has no addresses, or if no allow list could be read since the start. */
  readonly ips: IpView | undefined;
  /** From this time on, in milliseconds, the data is stale. */
  readonly staleAt: number;
  /** What whoever relies on its answers must be told now. */
  warnings(): Promise<Warning[]>;
  /** Keeps the dataset open until the returned function is called. Only a request that awaits needs it. */
  hold(): () => void;
}

/** What the API asks of a running appliance. */
export interface Appliance {
  /** The live snapshot. It stays open at least until the caller next awaits. */
  current(): Served | undefined;
  /** Whether the live snapshot's indexes are damaged, so that some requests are refused until they are built again. */
  isDamaged(): boolean;
  status(): Promise<Status>;
  close(): Promise<void>;
}
