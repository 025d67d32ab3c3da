import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { pathToFileURL } from "node:url";
import Database from "libsql";
import { finish, paced, RedoubtError, type Work } from "../base/mod.ts";
import { SNAPSHOT_FORMAT, type TableName, TABLES, tablesOf } from "../model/mod.ts";

/** A key, and its value as JSON text. */
export type Row = readonly [key: string, json: string];

/** What identifies a dataset's content, whatever the bytes of its database. */
export interface Content {
  content_digest: string;
  rows: Record<string, number>;
}

const INSERT_BATCH = 200;
/** So many CVEs fit the processor's cache. */
const READ_BATCH = 250;

/**
 * The rows in whole lines of a key, a tab and a value. Each is decoded by itself: a piece of one long string would keep
 * all of it alive, and one character outside Latin-1 would make all of it twice as large and slower to work on.
 */
export function* rowsOfLines(lines: Buffer, table: TableName): Generator<Row, undefined> {
  for (let start = 0; start < lines.length;) {
    const end = lines.indexOf(0x0a, start);
    const line = lines.toString("utf8", start, end);
    const tab = line.indexOf("\t");
    if (tab < 0 || end < 0) throw new RedoubtError("bad_payload", `Table "${table}" holds a malformed row.`);
    yield [line.slice(0, tab), line.slice(tab + 1)];
    start = end + 1;
  }
}

/** Writes a new payload database. Rows that come in key order are written fastest and packed tightest. */
export function writePayload(
  file: string,
  tables: Partial<Record<TableName, Iterable<Row>>>,
  format = SNAPSHOT_FORMAT,
): void {
  using writer = new PayloadWriter(file, format);
  for (const table of tablesOf(format)) writer.insert(table, tables[table] ?? []);
  writer.commit();
}

/** A new payload database that is filled in several steps. Without `commit`, the file is of no use. */
export class PayloadWriter implements Disposable {
  readonly #db: Database.Database;
  readonly #counts = Object.fromEntries(TABLES.map((table) => [table, 0])) as Record<TableName, number>;

  constructor(file: string, format = SNAPSHOT_FORMAT) {
    this.#db = new Database(file);
    this.#db.exec("PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    this.#db.exec(`PRAGMA user_version = ${format}`);
    for (const table of tablesOf(format)) {
      this.#db.exec(`CREATE TABLE ${table} (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID`);
    }
  }

  insert(table: TableName, rows: Iterable<Row>): void {
    const insert = (count: number): Database.Statement =>
      this.#db.prepare(`INSERT INTO ${table} VALUES ${Array(count).fill("(?, ?)").join()}`);
    let full: Database.Statement | undefined;
    let batch: string[] = [];
    for (const [key, json] of rows) {
      this.#counts[table]++;
      if (batch.push(key, json) < 2 * INSERT_BATCH) continue;
      (full ??= insert(INSERT_BATCH)).run(batch);
      batch = [];
    }
    if (batch.length > 0) insert(batch.length / 2).run(batch);
  }

  /** Returns the number of rows in each table. */
  commit(): Record<TableName, number> {
    this.#db.exec("COMMIT");
    return this.#counts;
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}

/** A payload database, opened read-only. Open only a file whose hash has been checked. */
export class Payload implements Disposable {
  readonly format: number;
  readonly #db: Database.Database;
  readonly #tables: TableName[];

  constructor(file: string) {
    this.#db = new Database(`${pathToFileURL(file).href}?mode=ro&immutable=1`);
    this.#db.exec("PRAGMA trusted_schema = OFF; PRAGMA query_only = ON");
    const column = (sql: string): unknown[] => (this.#db.prepare(sql).raw(true).all() as unknown[][]).flat();
    // The first format did not state its number.
    this.format = Number(column("PRAGMA user_version")[0]) || 1;
    const present = column("SELECT name FROM sqlite_schema WHERE type = 'table'");
    this.#tables = tablesOf(this.format).filter((table) => present.includes(table));
  }

  /** A table's rows, in the order of their keys' UTF-8 bytes. A table that its format lacks has none. */
  *rows(table: TableName): Generator<Row> {
    for (const { lines } of this.#batches(table)) yield* rowsOfLines(lines, table);
  }

  /** The digest is SHA-256 over, for each table that has rows, its name on a line and then `key TAB value` lines. */
  content(): Content {
    return finish(this.#digest());
  }

  /** As {@link content}, while other work goes on. */
  contentMeanwhile(): Promise<Content> {
    return paced(this.#digest());
  }

  *#digest(): Work<Content> {
    const hash = createHash("sha256");
    const rows: Record<string, number> = {};
    for (const table of tablesOf(this.format)) {
      let total = 0;
      for (const { lines, count } of this.#batches(table)) {
        if (total === 0) hash.update(`${table}\n`);
        hash.update(lines);
        total += count;
        yield;
      }
      rows[table] = total;
    }
    return { content_digest: hash.digest("hex"), rows };
  }

  /** libSQL hands over one large value far faster than many small ones, so it joins the rows itself. */
  *#batches(table: TableName): Generator<{ lines: Buffer; count: number }> {
    if (!this.#tables.includes(table)) return;
    const select = (comparison: string): Database.Statement =>
      this.#db.prepare(
        `SELECT CAST(group_concat(key || char(9) || value || char(10), '') AS BLOB), count(*), max(key)
         FROM (SELECT key, value FROM ${table} WHERE key ${comparison} ? ORDER BY key LIMIT ${READ_BATCH})`,
      ).raw(true);
    const next = select(">");
    for (let statement = select(">="), after = "";; statement = next) {
      const [lines, count, last] = statement.get([after]) as [Uint8Array | null, number, string];
      if (lines === null) return;
      yield { lines: Buffer.from(lines.buffer, lines.byteOffset, lines.length), count };
      after = last;
    }
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}
