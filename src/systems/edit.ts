/** One write to the site. It gathers the statements that make `systems.db` say what memory says, for one transaction. */
import { randomUUID } from "node:crypto";
import type { InArgs, InStatement } from "@libsql/client";
import { type Decision, folded, type NewEvent } from "../model/mod.ts";
import {
  type Change,
  type Detail,
  type DetailRow,
  type Flaw,
  type Judging,
  type KeptPackage,
  newDetail,
  type PackageFinding,
  packageSlot,
  type Part,
  type SiteState,
  type System,
} from "./state.ts";

const ROWS_A_STATEMENT = 5000;
const PART_TABLES = { part: "name", inventory: "part" };

export class Edit {
  readonly at: number;
  readonly events: NewEvent[] = [];
  readonly #statements: InStatement[] = [];
  /** Rows to insert or replace, by table. They go in after the other statements. */
  readonly #rows = new Map<string, unknown[][]>();

  /** Run once, when all changes are made. */
  readonly atEnd = new Set<(edit: Edit) => void>();

  constructor(readonly state: SiteState, now: number) {
    this.at = Math.max(now, state.changedAt + 1);
  }

  newId(): number {
    return ++this.state.lastId;
  }

  detail(row: DetailRow): Detail {
    const json = JSON.stringify(row);
    let detail = this.state.details.get(json);
    if (!detail) {
      this.state.details.set(json, detail = newDetail(this.newId(), row));
      this.put("detail", [detail.id, json]);
    }
    return detail;
  }

  saveFlaw({ id, epss, cisa_kev, has_exploit }: Flaw): void {
    this.put("flaw", [id, epss, Number(cisa_kev), Number(has_exploit)]);
  }

  savePackage(pkg: KeptPackage): void {
    this.state.packages.set(packageSlot(pkg), pkg);
    const { id, resolved, context, replaced, notes } = pkg;
    this.put("package", [
      id,
      JSON.stringify(resolved.listed),
      context,
      JSON.stringify(replaced),
      JSON.stringify(notes),
    ]);
  }

  /** Writes only the findings that differ. An unchanged one is the same object as before. */
  setFindings(pkg: KeptPackage, findings: PackageFinding[]): void {
    const [before, kept] = [new Set(pkg.findings), new Set(findings)];
    const gone = pkg.findings.filter((finding) => !kept.has(finding)).map(({ detail }) => detail.id);
    if (gone.length > 0) this.removeWhere("finding", `package_id = ${pkg.id} AND detail_id`, gone);
    for (const finding of findings) {
      if (before.has(finding)) continue;
      const { detail, foundAt, closedAt, unverifiedSince, isInherited } = finding;
      this.put("finding", [pkg.id, detail.id, foundAt, closedAt, unverifiedSince, Number(isInherited ?? false)]);
    }
    pkg.findings = findings;
  }

  saveSystem(system: System): void {
    const { id, name, tags, keyId, createdAt, updatedAt, isToldStale } = system;
    this.state.systems.set(folded(name), system);
    this.put("system", [id, name, JSON.stringify(tags), keyId, createdAt, updatedAt, Number(isToldStale)]);
  }

  savePart({ id }: System, { name, updatedAt, packages, ...about }: Part, components: Uint8Array): void {
    this.put("part", [id, name, updatedAt, idsOf(packages), JSON.stringify(about)]);
    this.run("INSERT OR REPLACE INTO inventory VALUES (?, ?, ?)", [id, name, components]);
  }

  removePart({ id }: System, { name }: Part): void {
    for (const [table, column] of Object.entries(PART_TABLES)) {
      this.run(`DELETE FROM ${table} WHERE system_id = ? AND ${column} = ?`, [id, name]);
    }
  }

  addChange(system: System, change: Change): void {
    system.changes.push(change);
    this.put("change", [system.id, change.at, idsOf(change.added), idsOf(change.removed)]);
  }

  removeSystem({ id, name }: System): void {
    this.state.systems.delete(folded(name));
    this.removeWhere("system", "id", [id]);
    for (const table of ["part", "inventory", "change", "trend"]) this.removeWhere(table, "system_id", [id]);
  }

  saveJudging(judging: Judging): void {
    const { id, snapshot, release, builtAt, program, at, contents } = judging;
    this.state.judgings.set(id, this.state.judging = judging);
    this.put("judging", [id, snapshot, release, builtAt, program, at, JSON.stringify(contents)]);
  }

  saveDecision(decision: Decision): void {
    this.state.setDecision(decision);
    this.put("decision", [decision.decision_id, JSON.stringify(decision)]);
  }

  put(table: string, row: unknown[]): void {
    this.#rows.get(table)?.push(row) ?? this.#rows.set(table, [row]);
  }

  removeWhere(table: string, column: string, values: (number | string)[]): void {
    if (values.length === 0) return;
    this.run(`DELETE FROM ${table} WHERE ${column} IN (SELECT value FROM json_each(?))`, [JSON.stringify(values)]);
  }

  run(sql: string, args: InArgs): void {
    this.#statements.push({ sql, args });
  }

  /** All that it changed, or nothing if it changed nothing. */
  finish(): InStatement[] {
    for (const step of this.atEnd) step(this);
    if (this.#statements.length + this.#rows.size + this.events.length === 0) return [];
    const { state, at } = this;
    [state.revision, state.changedAt] = [randomUUID(), at];
    for (const row of Object.entries({ revision: state.revision, changed_at: at, last_id: state.lastId })) {
      this.put("meta", row);
    }
    for (const event of this.events) {
      const system = event.type.startsWith("system.") && "system" in event ? folded(event.system!) : null;
      this.put("event", [null, at, event.type, system, JSON.stringify(event)]);
    }
    for (const [table, rows] of this.#rows) {
      const columns = rows[0]!.map((_, column) => `value ->> ${column}`).join(", ");
      for (let start = 0; start < rows.length; start += ROWS_A_STATEMENT) {
        const sql = `INSERT OR REPLACE INTO ${table} SELECT ${columns} FROM json_each(?) ORDER BY key`;
        this.run(sql, [JSON.stringify(rows.slice(start, start + ROWS_A_STATEMENT))]);
      }
    }
    return this.#statements;
  }
}

function idsOf(packages: KeptPackage[]): string {
  return JSON.stringify(packages.map(({ id }) => id));
}
