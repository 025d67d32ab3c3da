import { Buffer } from "node:buffer";
import { join } from "node:path";
import { FileWriter } from "../../io/mod.ts";
import type { StoredCve } from "../../model/mod.ts";
import { collectGarbage } from "../../platform/mod.ts";
import type { Payload } from "../../snapshot/mod.ts";
import { collecting } from "../collecting.ts";
import { DerivedFile } from "../derived_file.ts";
import { readPacked, writePacked } from "../packed.ts";
import type { CveRow } from "./answer.ts";
import { Changes } from "./changes.ts";
import { buildColumns, type CveColumns, type Fingerprints, type StoredRow } from "./columns.ts";
import { CveIndex } from "./cve_index.ts";
import { buildRangeIndex } from "./range_index.ts";
import { openTermIndex, termIndexInMemory, writeTermIndex } from "./term_index.ts";

const ANSWERS = "cves.answers";
const COLUMNS = "cves.columns";
const FINGERPRINTS = "cves.fingerprints";
const TERMS = "cves.terms";

export function deriveCves(payload: Payload, dir: string): void {
  using answers = new FileWriter(join(dir, ANSWERS));
  const logos = new Map(Array.from(payload.rows("logo"), ([key, json]) => [key, JSON.parse(json) as string]));
  const hasDetails = payload.format > 1;
  const { columns, fingerprints, postings } = buildColumns(cveRows(payload), { answers, logos, hasDetails });
  writePacked(join(dir, COLUMNS), columns);
  writePacked(join(dir, FINGERPRINTS), fingerprints);
  collectGarbage();
  writeTermIndex(join(dir, TERMS), collecting(postings), columns.ranks.length);
}

/** Joins the two tables by walking both in key order. */
function* cveRows(payload: Payload): Generator<StoredRow> {
  const scores = payload.rows("epss");
  let score = scores.next();
  for (const [id, json] of collecting(payload.rows("cve"))) {
    while (!score.done && score.value[0] < id) score = scores.next();
    const epss = !score.done && score.value[0] === id ? Number(score.value[1]) : undefined;
    yield { id, record: JSON.parse(json) as StoredCve, json, epss };
  }
}

/** Undefined if the snapshot holds no CVE. */
export async function openCves(dir: string): Promise<CveIndex | undefined> {
  const columns = await readPacked<CveColumns>(join(dir, COLUMNS));
  if (columns.ranks.length === 0) return undefined;
  const terms = await openTermIndex(join(dir, TERMS));
  try {
    return new CveIndex(columns, new DerivedFile(join(dir, ANSWERS)), terms);
  } catch (error) {
    terms.close();
    throw error;
  }
}

export function readFingerprints(dir: string): Promise<Fingerprints> {
  return readPacked<Fingerprints>(join(dir, FINGERPRINTS));
}

/** A few fixed records behind the same indexes as live data. Each counts as changed at its upstream's date. */
export function fixedCves(records: (CveRow & { logo?: string })[], asOf: string): { cves: CveIndex; changes: Changes } {
  let bytes = Buffer.alloc(0);
  const answers = {
    get size(): number {
      return bytes.length;
    },
    write: (text: string): void => void (bytes = Buffer.concat([bytes, Buffer.from(text)])),
    readInto: (target: Uint8Array, at: number, start: number, end: number): number =>
      at + bytes.copy(target, at, start, end),
    close: (): void => {},
  };
  const logos = new Map(records.flatMap(({ id, logo }) => logo ? [[id, logo]] : []));
  const rows = records.map((row) => {
    const record = { ...row.record, logo: row.id };
    return { ...row, record, json: JSON.stringify(record) };
  });
  const { columns, fingerprints, postings } = buildColumns(rows, { answers, logos, hasDetails: true });
  const stamp = Date.parse(asOf);
  const changedAt = buildRangeIndex(fingerprints.upstreamDates.map((date) => date < stamp ? date : stamp));
  const none = new Float64Array();
  return {
    cves: new CveIndex(columns, answers, termIndexInMemory(postings)),
    changes: new Changes({ changedAt, removedRanks: none, removedAt: none }, stamp),
  };
}
