/** Rows on their way to the payload: made in any order by any process, and written in key order. */
import { Buffer } from "node:buffer";
import { rmSync } from "node:fs";
import { compareValues } from "../base/mod.ts";
import { FileReader, FileWriter } from "../io/mod.ts";
import type { TableName } from "../model/mod.ts";
import { type Row, rowsOfLines } from "../snapshot/mod.ts";

const MOST_HELD = 16 << 20;
const PIECE_SIZE = 1 << 16;

/** A file of one table's rows in key order, a line each: the key, a tab and the value. */
export interface Run {
  table: TableName;
  file: string;
  size: number;
}

/** Takes rows in any order, and holds only so many before it sorts them into runs. */
export class RowWriter {
  readonly #runs: Run[] = [];
  readonly #tables = new Map<TableName, Row[]>();
  #held = 0;

  constructor(readonly stem: string) {}

  /** A key is used once in a table and holds no tab, line break or NUL. */
  put(table: TableName, key: string, value: unknown): void {
    this.putJson(table, key, JSON.stringify(value));
  }

  putJson(table: TableName, key: string, json: string): void {
    // A lone surrogate has no UTF-8 form, so two such keys could become one in the database.
    if (/[\t\n\0]|\p{Surrogate}/u.test(key)) {
      throw new Error(`The key ${JSON.stringify(key)} of table "${table}" is malformed.`);
    }
    if (!this.#tables.has(table)) this.#tables.set(table, []);
    this.#tables.get(table)!.push([key, json]);
    if ((this.#held += key.length + json.length) > MOST_HELD) this.#flush();
  }

  /** Takes rows that are in key order already, without holding them. */
  putSorted(table: TableName, rows: Iterable<Row>): void {
    const run = { table, file: `${this.stem}.rows-${this.#runs.length}`, size: 0 };
    this.#runs.push(run);
    using out = new FileWriter(run.file);
    let lines = "";
    for (const row of rows) {
      if ((lines += `${row[0]}\t${row[1]}\n`).length < PIECE_SIZE) continue;
      out.write(lines);
      lines = "";
    }
    out.write(lines);
    run.size = out.size;
  }

  finish(): Run[] {
    this.#flush();
    return this.#runs;
  }

  #flush(): void {
    for (const [table, rows] of this.#tables) this.putSorted(table, rows.sort((a, b) => compareValues(a[0], b[0])));
    this.#tables.clear();
    this.#held = 0;
  }
}

/** The rows of the runs together, in key order. Each file is removed once it has been read. */
export function mergeRuns(runs: Run[]): Iterable<Row> {
  const merged = (part: Run[]): Iterator<Row, undefined> & Iterable<Row> =>
    part.length === 1
      ? rowsOf(part[0]!)
      : mergeTwo(merged(part.slice(0, part.length >> 1)), merged(part.slice(part.length >> 1)));
  return runs.length === 0 ? [] : merged(runs);
}

function* mergeTwo(left: Iterator<Row, undefined>, right: Iterator<Row, undefined>): Generator<Row, undefined> {
  for (let a = left.next().value, b = right.next().value; a || b;) {
    if (a && (!b || a[0] < b[0])) {
      yield a;
      a = left.next().value;
    } else {
      yield b!;
      b = right.next().value;
    }
  }
}

function* rowsOf({ table, file, size }: Run): Generator<Row, undefined> {
  for (let position = 0, bytes = Buffer.allocUnsafeSlow(PIECE_SIZE); position < size;) {
    // Opened for each piece, since a table may have more runs than a process may have open files.
    const reader = new FileReader(file);
    const length = reader.readInto(bytes, 0, position, Math.min(size, position + bytes.length));
    reader.close();
    const end = bytes.lastIndexOf(0x0a, length - 1) + 1;
    if (end === 0) bytes = Buffer.allocUnsafeSlow(2 * bytes.length);
    yield* rowsOfLines(bytes.subarray(0, end), table);
    position += end;
  }
  rmSync(file);
}
