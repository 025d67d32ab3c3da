/** The shrink guard. A builder whose download failed still signs what it has, and missing records read as "clean". */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { RedoubtError } from "../base/mod.ts";
import { type Manifest, manifestSchema, type SnapshotCoverage, type TableName } from "../model/mod.ts";
import {
  countNvdMatches,
  countSpaces,
  MANIFEST_ENTRY,
  parseManifest,
  Payload,
  PAYLOAD_ENTRY,
} from "../snapshot/mod.ts";
import { pathOf, readJson } from "./data_dir.ts";
import type { State } from "./state.ts";

/** A snapshot on this disk. */
export interface Unpacked {
  manifest: Manifest;
  payload: string;
}

type Counts = Pick<SnapshotCoverage, "spaces" | "nvd_years">;

const MOST_LOSS = 0.1;
/** In a small source, a few withdrawn records are more than a tenth. */
const MOST_WITHDRAWN = 10;
const LOSSES_NAMED = 4;

const RECORDS: Partial<Record<TableName, string>> = {
  cve: "CVE records",
  advisory: "advisories",
  affected: "affected-product records",
  epss: "EPSS scores",
  ip: "addresses",
  lifecycle: "end-of-life records",
};

/**
 * What a new snapshot is compared with: the live one or, if its manifest is lost, the one before, or else the copy.
 * Damage to other files must not switch the guard off, and a manifest that is only used to refuse needs no check of its
 * signature.
 */
export async function readBaseline(dataDir: string, { kept }: State, name: string): Promise<Unpacked | undefined> {
  for (const { folder } of kept) {
    const dir = join(pathOf(dataDir, "installed"), folder);
    const manifest = await readFile(join(dir, MANIFEST_ENTRY)).then(parseManifest).catch(() => undefined);
    if (manifest) return { manifest, payload: join(dir, PAYLOAD_ENTRY) };
  }
  const manifest = await readJson(pathOf(dataDir, "manifestCopy"), manifestSchema);
  if (typeof manifest === "string" || manifest.name !== name) return undefined;
  return { manifest, payload: join(pathOf(dataDir, "installed"), kept[0]?.folder ?? "", PAYLOAD_ENTRY) };
}

/** Compares the two manifests, before anything is unpacked. */
export function requireNoLoss(manifest: Manifest, live: Manifest): void {
  const losses = live.sources.flatMap(({ id, records, rolling }) => {
    const now = manifest.sources.find((source) => source.id === id)?.records ?? 0;
    if (records > 0 && now === 0) return [`the whole source "${id}"`];
    return rolling ? [] : lossOf(`the source "${id}"`, records, now);
  });
  if (live.coverage && manifest.coverage) losses.push(...lossesOf(live.coverage, manifest.coverage));
  for (const [table, what] of Object.entries(RECORDS)) {
    const [before = 0, after = 0] = [live.rows[table], manifest.rows[table]];
    if (before - after > before * MOST_LOSS) losses.push(`over 10% of its ${what} (${before} to ${after})`);
  }
  refuse(losses, live);
}

/** A manifest of format 1 does not say what it covers, so beside one of those the rows themselves are counted. */
export function requireNoLossInRows(next: Unpacked, live: Unpacked): void {
  if (next.manifest.coverage && live.manifest.coverage) return;
  let before: Counts;
  try {
    before = countRows(live.payload);
  } catch {
    // This import may be the repair of that very file, and its manifest has been compared.
    return;
  }
  refuse(lossesOf(before, countRows(next.payload)), live.manifest);
}

/** The formats sort statements into kinds differently, so only their totals can be compared. */
function countRows(file: string): Counts {
  using payload = new Payload(file);
  const totals = Object.entries(countSpaces(payload))
    .map(([space, kinds]) => [space, { records: Object.values(kinds).reduce((sum, count) => sum + count, 0) }]);
  return { spaces: Object.fromEntries(totals), nvd_years: countNvdMatches(payload) };
}

function lossesOf(before: Counts, after: Counts): string[] {
  const spaces = Object.entries(before.spaces).flatMap(([space, kinds]) =>
    Object.entries(kinds).flatMap(([kind, count]) =>
      lossOf(`the ${space} ${kind === "records" ? "advisories" : kind}`, count, after.spaces[space]?.[kind])
    )
  );
  const years = Object.entries(before.nvd_years)
    .flatMap(([year, count]) => lossOf(`NVD's records of ${year}`, count, after.nvd_years[year]));
  return [...spaces, ...years];
}

function lossOf(what: string, before: number, after = 0): string[] {
  if (before > 0 && after === 0) return [`all of ${what} (${before} to 0)`];
  const isLoss = before - after > Math.max(before * MOST_LOSS, MOST_WITHDRAWN);
  return isLoss ? [`over 10% of ${what} (${before} to ${after})`] : [];
}

function refuse(losses: string[], live: Manifest): void {
  if (losses.length === 0) return;
  const more = losses.length > LOSSES_NAMED ? ` and ${losses.length - LOSSES_NAMED} more` : "";
  throw new RedoubtError(
    "shrunk",
    `compared with the live sequence ${live.sequence} it has lost ${
      losses.slice(0, LOSSES_NAMED).join(", ")
    }${more}. ` +
      "If that is meant, import with --allow-shrink.",
  );
}
