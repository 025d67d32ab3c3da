/** Reads `systems.db` into memory. */
import type { Client, Value } from "@libsql/client";
import { paced, type Work } from "../base/mod.ts";
import { type Decision, folded } from "../model/mod.ts";
import { databaseError, openDatabase } from "./database.ts";
import {
  type Detail,
  type KeptPackage,
  newDetail,
  newPackage,
  packageSlot,
  packagesOf,
  SiteState,
  type System,
} from "./state.ts";

/** Each table comes as a few long JSON texts, since the client takes far longer over a row than the parser does. */
const TABLES = {
  meta: ["name, value", "0"],
  judging: ["id, snapshot, release, built_at, program, at, json(contents)", "0"],
  flaw: ["id, epss, cisa_kev, has_exploit", "0"],
  detail: ["id, row", "id / 4096"],
  package: ["id, json(component), context, json(replaced_ids), json(notes)", "id / 2048"],
  finding: ["package_id, detail_id, found_at, closed_at, unverified_since, is_inherited", "package_id / 256"],
  system: ["id, name, json(tags), key_id, created_at, updated_at, is_told_stale", "0"],
  part: ["system_id, name, updated_at, package_ids, json(about)", "system_id / 128"],
  change: ["system_id, at, json(added_ids), json(removed_ids)", "system_id / 128"],
  decision: ["json(record)", "id / 1024"],
};
type Table = keyof typeof TABLES;

export async function readRevision(client: Client): Promise<string> {
  return String((await client.execute("SELECT value FROM meta WHERE name = 'revision'")).rows[0]?.[0] ?? "");
}

export async function loadState(client: Client): Promise<SiteState> {
  const results = await client.batch(
    Object.entries(TABLES).map(([table, [columns, chunk]]) =>
      `SELECT json_group_array(json_array(${columns})) FROM ${table}${chunk === "0" ? "" : ` GROUP BY ${chunk}`}`
    ),
    "read",
  );
  const chunks = Object.keys(TABLES).map((table, at) => [table, results[at]!.rows.map((row) => row[0]!)] as const);
  return await paced(assemble(new Map(chunks)));
}

/** The decisions in force, with nothing else of the site loaded. It creates no file. */
export async function readDecisions(dataDir: string): Promise<Decision[]> {
  let client: Client | undefined;
  try {
    client = await openDatabase(dataDir, { create: false });
    const sql = "SELECT json_group_array(json(record)) FROM decision WHERE record ->> 'ended_at' IS NULL";
    return JSON.parse(String((await client?.execute(sql))?.rows[0]?.[0] ?? "[]"));
  } catch (error) {
    throw databaseError(dataDir, error);
  } finally {
    client?.close();
  }
}

function* assemble(chunks: Map<string, Value[]>): Work<SiteState> {
  function* each<Row extends unknown[]>(table: Table, take: (...row: Row) => unknown): Work<void> {
    for (const chunk of chunks.get(table)!) {
      for (const row of JSON.parse(String(chunk)) as Row[]) yield void take(...row);
    }
  }
  const state = new SiteState();
  const [details, packages, systems] = [new Rows<Detail>(), new Rows<KeptPackage>(), new Rows<System>()];
  const withIds = (ids: number[]): KeptPackage[] => ids.map((id) => packages.need(id));

  yield* each("meta", (name: string, value: string) => {
    if (name === "revision") state.revision = value;
    if (name === "changed_at") state.changedAt = Number(value);
    if (name === "last_id") state.lastId = Number(value);
  });
  yield* each(
    "judging",
    (id: number, snapshot: string, release: string, builtAt: string, program: string, at: number, contents: never) => {
      state.judgings.set(id, state.judging = { id, snapshot, release, builtAt, program, at, contents });
    },
  );
  yield* each("flaw", (id: string, epss: number, kev: number, exploit: number) => {
    state.flaws.set(id, { id, epss, cisa_kev: kev === 1, has_exploit: exploit === 1 });
  });
  yield* each("detail", (id: number, json: string) => {
    const detail = newDetail(id, JSON.parse(json));
    state.details.set(json, detail);
    details.set(id, detail);
  });
  yield* each("package", (id: number, listed: never, context: string, replaced: number[], notes: never) => {
    const pkg = { ...newPackage(id, listed, context), replaced, notes };
    state.packages.set(packageSlot(pkg), pkg);
    packages.set(id, pkg);
  });
  type Time = number | null;
  yield* each("finding", (pkg: number, of: number, foundAt: number, closed: Time, since: Time, inherited: number) => {
    const detail = details.need(of);
    const flaw = state.flaws.get(detail.row.cve_id ?? detail.row.advisory_id!);
    if (!flaw) throw new Error("a finding has lost its flaw");
    const [closedAt, unverifiedSince] = [closed ?? undefined, since ?? undefined];
    packages.need(pkg).findings.push({
      flaw,
      detail,
      foundAt,
      closedAt,
      unverifiedSince,
      isInherited: inherited === 1,
    });
  });
  type SystemRow = [
    id: number,
    name: string,
    tags: string[],
    key: string | null,
    made: number,
    at: number,
    told: number,
  ];
  yield* each<SystemRow>("system", (id, name, tags, key, createdAt, updatedAt, told) => {
    const about = { keyId: key ?? undefined, createdAt, updatedAt, isToldStale: told === 1 };
    systems.set(id, { id, name, tags, ...about, parts: [], packages: [], changes: [] });
    state.systems.set(folded(name), systems.need(id));
  });
  yield* each("part", (system: number, name: string, updatedAt: number, ids: string, about: never) => {
    const { os, subject, unread, warnings, keyId } = about;
    systems.need(system).parts.push({
      name,
      updatedAt,
      packages: withIds(JSON.parse(ids)),
      os,
      subject,
      unread,
      warnings,
      keyId,
    });
  });
  yield* each("change", (system: number, at: number, added: number[], removed: number[]) => {
    systems.need(system).changes.push({ at, added: withIds(added), removed: withIds(removed) });
  });
  yield* each("decision", (decision: never) => state.setDecision(decision));

  for (const system of systems.values()) {
    system.changes.sort((a, b) => a.at - b.at);
    system.packages = packagesOf(system.parts);
    for (const pkg of system.packages) {
      pkg.systems.push(system);
      // Every installed package is judged in every judging. The others are judged again when they come back.
      pkg.judgingId = state.judging!.id;
    }
    yield;
  }
  return state;
}

class Rows<Row> extends Map<number, Row> {
  need(id: number): Row {
    const row = this.get(id);
    if (row === undefined) throw new Error(`its row ${id} is missing`);
    return row;
  }
}
