/** The installed snapshots as a command sees them, beside a running server or not. */
import { messageOf, RedoubtError } from "../base/mod.ts";
import { type Dataset, IpIndex, type IpView, openDataset, servedSince } from "../dataset/mod.ts";
import type { Manifest, Status, Warning } from "../model/mod.ts";
import { readAllowList } from "./allow_list.ts";
import { historyReader } from "./audit.ts";
import { pathOf, requireDataDir } from "./data_dir.ts";
import { staleAt } from "./freshness.ts";
import { indexCondition, type Install, payloadIsWhole } from "./install.ts";
import { readKept, verifyLive } from "./recover.ts";
import { readServerNote } from "./server_note.ts";
import { type Kept, readState } from "./state.ts";
import { composeStatus, warningsForScans } from "./status.ts";
import { includesKey, readTrustedKeys } from "./trust.ts";

export interface Installed extends Disposable {
  /** As in `X-Snapshot-Id`. */
  id: string;
  manifest: Manifest;
  stale: boolean;
  dataset: Dataset;
  /** With the site's allow list applied. `warn` is called if that is only the list's last good copy. */
  ips(warn: (message: string) => void): Promise<IpView | undefined>;
  /** Staleness and the like, which a command must pass on to its user. */
  warnings: Warning[];
}

/** Verifies and opens the live snapshot for a command, beside a running server or not. None is a RedoubtError. */
export async function openInstalled(dataDir: string): Promise<Installed> {
  await requireDataDir(dataDir);
  const live = await verifyLive(dataDir, { indexesOnly: true });
  if (!live) {
    throw new RedoubtError("no_snapshot", `No snapshot is live in "${dataDir}". Run "redoubt snapshot import" first.`);
  }
  const { id, manifest, indexDir } = live.install;
  const repairs = live.warnings.map((notice): Warning => ({ code: "data_directory", notice }));
  const warnings = [...repairs, ...await warningsForScans(dataDir, live.install, Date.now())];
  const dataset = await openDataset(indexDir);
  return {
    id,
    manifest,
    stale: Date.now() >= staleAt(manifest),
    dataset,
    ips: async (warn) => await dataset.ips?.view(await readAllowList(dataDir, warn)),
    warnings,
    [Symbol.dispose]: () => dataset.close(),
  };
}

export interface KeptSnapshot {
  sequence: number;
  content_digest: string;
  live: boolean;
  state: "live" | "previous" | NonNullable<Kept["set_aside"]>;
  /** These are null if the manifest is damaged. */
  id: string | null;
  name: string | null;
  built_at: string | null;
  imported_at: string | null;
  signed_by: string | null;
  signer_trusted: boolean;
}

/** The kept snapshots, the live one first and then in the order that rollbacks take them. It hashes no data. */
export async function listSnapshots(dataDir: string): Promise<KeptSnapshot[]> {
  const trusted = await readTrustedKeys(dataDir);
  return await Promise.all((await readState(dataDir)).kept.map(async (kept, index) => {
    const install = await readKept(dataDir, kept);
    return {
      id: install?.id ?? null,
      name: install?.manifest.name ?? null,
      sequence: kept.sequence,
      live: index === 0,
      state: install ? kept.set_aside ?? (index === 0 ? "live" : "previous") : "damaged",
      built_at: install?.manifest.built_at ?? null,
      imported_at: install?.receipt.imported_at ?? null,
      content_digest: kept.content_digest,
      signed_by: install?.signer.id ?? null,
      signer_trusted: install !== undefined && includesKey(trusted, install.signer),
    };
  }));
}

/** The status of a data directory, with the live files checked against their hashes. It repairs nothing. */
export async function readStatus(dataDir: string, now = Date.now()): Promise<Status> {
  const note = await readServerNote(dataDir);
  const warnings = typeof note === "object" ? [...note.warnings] : [];
  const history = await historyReader(dataDir)();
  const [kept] = (await readState(dataDir)).kept;
  const install = kept && await readKept(dataDir, kept);
  if (!install || !await payloadIsWhole(install)) {
    if (kept) warnings.push(`The files of the live sequence ${kept.sequence} are damaged. Import it again.`);
    return await composeStatus(dataDir, { live: undefined, history, warnings, now });
  }
  let ips: IpView | undefined;
  const condition = await indexCondition(install);
  if (condition === "whole") {
    ips = await readAllowList(dataDir, (warning) => warnings.push(warning))
      .then((allowList) => viewIps(install, allowList))
      .catch((error) => void warnings.push(messageOf(error)));
  } else warnings.push(`The indexes of snapshot ${install.id} are ${condition}. The next start builds them again.`);
  const asOf = servedSince(pathOf(dataDir, "ledger"), install.id);
  return await composeStatus(dataDir, { live: { install, asOf, ips }, history, warnings, now });
}

/** Only the view's counts may be used: its files are closed. */
async function viewIps({ indexDir }: Install, allowList: string[]): Promise<IpView | undefined> {
  const index = await IpIndex.open(indexDir);
  try {
    return await index?.view(allowList);
  } finally {
    index?.close();
  }
}
