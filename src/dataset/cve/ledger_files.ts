import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { z } from "zod";
import { codeOf, RedoubtError } from "../../base/mod.ts";
import { PARTIAL_FILE, replaceFile, syncPath } from "../../io/mod.ts";
import { unpack, writePacked } from "../packed.ts";
import type { ChangeColumns } from "./changes.ts";

const FORMAT = 1;
const LEDGER = "ledger";
const STAMP = "stamp.json";

/** The content last served of every CVE, and since when. Unlike an index, it can't be derived again. */
export interface Ledger extends ChangeColumns {
  /** The snapshot whose rows these are. */
  id: string;
  /** Tells two activations of one snapshot apart. */
  generation: string;
  /** The stamp must come after this time. */
  floor: number;
  ranks: Float64Array;
  hashes: Float64Array;
}

type LedgerFile = Ledger & { format: number; checksum: string };

const stampSchema = z.object({
  id: z.string(),
  generation: z.string(),
  stamp: z.number().int().min(0).max(8e15),
  /** One changed digit could move the stamp back, and hide changes. Format 1 wrote none. */
  check: z.number().optional(),
});
type Stamp = Omit<z.infer<typeof stampSchema>, "check">;

const checkOf = ({ id, generation, stamp }: Stamp): number => crc32(`${id} ${generation} ${stamp}`);

function checksum(ledger: Ledger): string {
  const hash = createHash("sha256").update(`${ledger.id} ${ledger.generation} ${ledger.floor}`);
  const { ranks, hashes, removedRanks, removedAt, changedAt: { values, order, steps } } = ledger;
  for (const array of [ranks, hashes, removedRanks, removedAt, values, order, steps]) {
    hash.update(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
  }
  return hash.digest("hex");
}

/** Whether any snapshot has been recorded. */
export function hasLedger(ledgerDir: string): boolean {
  return existsSync(join(ledgerDir, LEDGER)) || existsSync(join(ledgerDir, STAMP));
}

async function readLedger(ledgerDir: string): Promise<LedgerFile> {
  return unpack<LedgerFile>(await readFile(join(ledgerDir, LEDGER)));
}

export async function readLedgerIfWhole(ledgerDir: string): Promise<Ledger | "missing" | "damaged"> {
  let ledger: LedgerFile;
  let isWhole: boolean;
  try {
    ledger = await readLedger(ledgerDir);
    isWhole = ledger.checksum === checksum(ledger);
  } catch (error) {
    if (codeOf(error) === "EACCES") throw error;
    return codeOf(error) === "ENOENT" ? "missing" : "damaged";
  }
  if (isWhole && ledger.format > FORMAT) {
    throw new RedoubtError("newer_format", `"${ledgerDir}" was written by a newer release. Upgrade Redoubt.`);
  }
  return isWhole ? ledger : "damaged";
}

export async function writeLedger(ledgerDir: string, ledger: Ledger): Promise<void> {
  await mkdir(ledgerDir, { recursive: true });
  for (const name of await readdir(ledgerDir)) {
    if (PARTIAL_FILE.test(name)) await rm(join(ledgerDir, name), { force: true });
  }
  const content: LedgerFile = { format: FORMAT, checksum: checksum(ledger), ...ledger };
  await replaceFile(join(ledgerDir, LEDGER), (partial) => Promise.resolve(writePacked(partial, content)));
}

export function readStamp(ledgerDir: string): Stamp | undefined {
  try {
    const { check, ...stamp } = stampSchema.parse(JSON.parse(readFileSync(join(ledgerDir, STAMP), "utf8")));
    return check === undefined || check === checkOf(stamp) ? stamp : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Written in the turn of the swap, so it neither waits for the disk nor fails. If it is lost, the snapshot's changes
 * get a later stamp at the next start: pollers hear of them twice, and never miss them.
 */
export function writeStamp(ledgerDir: string, stamp: Stamp): void {
  const file = join(ledgerDir, STAMP);
  try {
    writeFileSync(`${file}.new`, JSON.stringify({ ...stamp, check: checkOf(stamp) }));
    renameSync(`${file}.new`, file);
  } catch {
    return;
  }
  syncPath(file).then(() => syncPath(ledgerDir)).catch(() => {});
}
