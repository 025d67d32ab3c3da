/**
 * A delta's payload: for each table, an edit script over the base's rows in key order, one step a line.
 *
 *     @TABLE   begin a table      =N   keep N rows      -   drop a row
 *     ~VALUE   give a row a new value                   +KEY TAB VALUE   add a row
 *
 * Steps go by position, not by key: a new EPSS day touches most rows of its table, and their keys would double its size.
 */
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { codeOf, RedoubtError } from "../base/mod.ts";
import { FileWriter } from "../io/mod.ts";
import { SNAPSHOT_FORMAT, type TableName, tablesOf } from "../model/mod.ts";
import { Payload, type Row, writePayload } from "./payload.ts";

/** Writes the script that turns the database `base` into `result`. */
export function writeChanges(out: string, databases: { base: string; result: string }): void {
  using base = new Payload(databases.base);
  using result = new Payload(databases.result);
  using writer = new FileWriter(out);
  for (const table of tablesOf(result.format)) {
    writer.write(`@${table}\n`);
    let kept = 0;
    for (const step of steps(base.rows(table), result.rows(table))) {
      if (step === "=") {
        kept++;
        continue;
      }
      writer.write(kept > 0 ? `=${kept}\n${step}\n` : `${step}\n`);
      kept = 0;
    }
    if (kept > 0) writer.write(`=${kept}\n`);
  }
}

function* steps(base: Iterator<Row, undefined>, result: Iterable<Row>): Generator<string> {
  let old = base.next().value;
  for (const [key, value] of result) {
    for (; old && sortsBefore(old[0], key); old = base.next().value) yield "-";
    if (old?.[0] === key) {
      yield old[1] === value ? "=" : `~${value}`;
      old = base.next().value;
    } else {
      yield `+${key}\t${value}`;
    }
  }
  for (; old; old = base.next().value) yield "-";
}

/** Rows are ordered by UTF-8 bytes, which JavaScript's `<` is not. */
function sortsBefore(a: string, b: string): boolean {
  return a !== b && Buffer.compare(Buffer.from(a), Buffer.from(b)) < 0;
}

/**
 * Writes the database that the script in `changes` makes of `base`. The script and the result are of `format`; the base
 * may be of another. The caller checks the result's digest.
 */
export function applyChanges(
  changes: string,
  databases: { base: string; out: string },
  format = SNAPSHOT_FORMAT,
): void {
  using base = new Payload(databases.base);
  const lines = readLines(changes);
  try {
    let line = lines.next().value;
    // writePayload takes the tables in order, so each of these goes on where the last one stopped.
    const edited = function* (table: TableName): Generator<Row> {
      if (line !== `@${table}`) throw misfit();
      const rows = base.rows(table);
      while ((line = lines.next().value) !== undefined && !line.startsWith("@")) yield* applyStep(line, rows);
    };
    writePayload(databases.out, Object.fromEntries(tablesOf(format).map((table) => [table, edited(table)])), format);
    if (line !== undefined) throw misfit();
  } catch (error) {
    throw codeOf(error)?.startsWith("SQLITE_CONSTRAINT") ? misfit() : error;
  } finally {
    lines.return(undefined);
  }
}

function* applyStep(step: string, base: Iterator<Row, undefined>): Generator<Row> {
  const take = (): Row => {
    const row = base.next().value;
    if (!row) throw misfit();
    return row;
  };
  if (step === "-") take();
  else if (step[0] === "~") yield [take()[0], step.slice(1)];
  else if (/^=\d+$/.test(step)) {
    for (let left = Number(step.slice(1)); left > 0; left--) yield take();
  } else {
    const tab = step.indexOf("\t");
    if (step[0] !== "+" || tab < 0) throw misfit();
    yield [step.slice(1, tab), step.slice(tab + 1)];
  }
}

function misfit(): RedoubtError {
  return new RedoubtError("bad_payload", "its changes do not fit its base. Import the full snapshot.");
}

function* readLines(file: string): Generator<string, undefined> {
  const fd = openSync(file, "r");
  try {
    const buffer = Buffer.allocUnsafe(1 << 20);
    const decoder = new StringDecoder();
    let rest = "";
    for (let count; (count = readSync(fd, buffer)) > 0;) {
      const lines = (rest + decoder.write(buffer.subarray(0, count))).split("\n");
      rest = lines.pop()!;
      yield* lines;
    }
    if (rest !== "") throw misfit();
  } finally {
    closeSync(fd);
  }
}
