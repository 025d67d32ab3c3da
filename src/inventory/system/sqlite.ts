/**
 * The rows of one table of an SQLite file. libSQL would need a copy on disk, and would run whatever views and
 * generated columns the scanned file defines.
 */
import { Buffer } from "node:buffer";
import { invalid } from "../errors.ts";
import type { ByteSource } from "../tree/bytes.ts";

/** Text is bytes too. */
type Value = Buffer | number | undefined;

const FILE_HEADER = 100;
const [INTERIOR_PAGE, LEAF_PAGE] = [5, 13];
const [LOG_HEADER, FRAME_HEADER] = [32, 24];
const MAX_COLUMNS = 2000;
/** The sizes of the serial types below 12. */
const NUMBER_SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];

export function isSqlite(start: Buffer): boolean {
  return start.toString("latin1", 0, 16) === "SQLite format 3\0";
}

/** `log` is the write-ahead log, which holds the latest changes. */
export function* sqliteRows(source: ByteSource, table: string, log?: ByteSource): Generator<Value[]> {
  const pages = new Pages(source, log);
  const [, , , root] = [...rowsOf(pages, 1)].find(([type, name]) => `${type} ${name}` === `table ${table}`) ?? [];
  if (typeof root !== "number") throw invalid(`It is an SQLite database with no table "${table}".`);
  yield* rowsOf(pages, root);
}

class Pages {
  /** The bytes of each page that hold content. */
  readonly usable: number;
  readonly #size: number;
  readonly #inLog = new Map<number, number>();
  readonly #used = new Set<number>();

  constructor(private readonly source: ByteSource, private readonly log?: ByteSource) {
    const header = source.read(0, FILE_HEADER);
    this.#size = header.readUInt16BE(16) === 1 ? 65536 : header.readUInt16BE(16);
    this.usable = this.#size - header[20]!;
    if (this.usable < 480) throw damaged(`its pages have ${this.usable} bytes`);
    if (log && log.size > LOG_HEADER) this.#readLog(log);
  }

  /** Frames count up to the last commit, and while they have the log's current salt. */
  #readLog(log: ByteSource): void {
    const [salt, step] = [log.read(16, 8), FRAME_HEADER + this.#size];
    const pending: [number, number][] = [];
    for (let at = LOG_HEADER; at + step <= log.size; at += step) {
      const frame = log.read(at, FRAME_HEADER);
      if (!frame.subarray(8, 16).equals(salt)) return;
      pending.push([frame.readUInt32BE(0), at + FRAME_HEADER]);
      if (frame.readUInt32BE(4) > 0) { for (const [page, start] of pending.splice(0)) this.#inLog.set(page, start); }
    }
  }

  /** A page belongs in one place, so none is read twice, and no loop of pages can hold a reader. */
  take(number: number): Buffer {
    if (this.#used.has(number)) throw damaged(`page ${number} is used twice`);
    this.#used.add(number);
    const start = this.#inLog.get(number);
    return start ? this.log!.read(start, this.usable) : this.source.read((number - 1) * this.#size, this.usable);
  }
}

function* rowsOf(pages: Pages, root: number): Generator<Value[]> {
  const queue = [root];
  for (const number of queue) {
    const page = pages.take(number);
    const header = number === 1 ? FILE_HEADER : 0;
    const isLeaf = page[header] === LEAF_PAGE;
    if (!isLeaf && page[header] !== INTERIOR_PAGE) throw damaged(`page ${number} is no part of a table`);
    let room = page.length;
    for (let index = 0; index < page.readUInt16BE(header + 3); index++) {
      const cell = page.readUInt16BE(header + (isLeaf ? 8 : 12) + 2 * index);
      const parts = isLeaf ? payloadOf(pages, page, cell) : undefined;
      if ((room -= 4 + (parts?.[0]?.length ?? 0)) < 0) throw damaged(`the rows of page ${number} overlap`);
      if (parts) yield valuesOf(Buffer.concat(parts));
      else queue.push(page.readUInt32BE(cell));
    }
    if (!isLeaf) queue.push(page.readUInt32BE(header + 8));
  }
}

/** The part in the cell, and those on overflow pages. The sums are those of SQLite's file format. */
function payloadOf(pages: Pages, page: Buffer, cell: number): Buffer[] {
  const { usable } = pages;
  const [size, afterSize] = varint(page, cell);
  const [, start] = varint(page, afterSize);
  const [most, least] = [usable - 35, Math.floor((usable - 12) * 32 / 255) - 23];
  const fitting = least + (size - least) % (usable - 4);
  const local = size <= most ? size : fitting <= most ? fitting : least;
  const parts = [page.subarray(start, start + local)];
  for (let left = size - local, link = page.subarray(start + local); left > 0; left -= usable - 4) {
    link = pages.take(link.readUInt32BE());
    parts.push(link.subarray(4, 4 + Math.min(left, usable)));
  }
  return parts;
}

function valuesOf(record: Buffer): Value[] {
  const values: Value[] = [];
  const [headerSize, first] = varint(record, 0);
  for (let at = first, start = headerSize; at < headerSize;) {
    const [type, next] = varint(record, at);
    const size = NUMBER_SIZES[type] ?? Math.floor((type - 12) / 2);
    if (start + size > record.length || values.length > MAX_COLUMNS) throw damaged("a row is not whole");
    const isInteger = type >= 1 && type <= 5;
    values.push(
      type >= 12 ? record.subarray(start, start + size) : isInteger ? record.readIntBE(start, size) : undefined,
    );
    [at, start] = [next, start + size];
  }
  return values;
}

/** The number, and where it ends. */
function varint(bytes: Buffer, start: number): [number, number] {
  let value = 0;
  for (let at = start; at < start + 8; at++) {
    value = value * 128 + (bytes.readUInt8(at) & 0x7f);
    if (bytes[at]! < 0x80) return [value, at + 1];
  }
  return [value * 256 + bytes.readUInt8(start + 8), start + 9];
}

function damaged(fault: string): Error {
  return invalid(`The SQLite database is damaged: ${fault}.`);
}
