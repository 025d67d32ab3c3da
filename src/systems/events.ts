/** Reads the log of events, and keeps each reader's place in it. */
import { DAY_MS } from "../base/mod.ts";
import { type EventsQuery, folded, type SiteEvent } from "../model/mod.ts";
import { isoOf } from "./state.ts";
import type { Storage } from "./storage.ts";

export class EventLog {
  constructor(private readonly storage: Storage) {}

  async read({ after, type, system, order, limit, page }: EventsQuery): Promise<{ total: number; data: SiteEvent[] }> {
    const tests = { "sequence >": after, "type =": type, "system =": system && folded(system) };
    const given = Object.entries(tests).filter(([, value]) => value !== undefined);
    const from = `FROM event WHERE ${given.map(([test]) => `${test} ?`).join(" AND ")}`;
    const args = given.map(([, value]) => value!);
    const direction = order === "newest" ? "DESC" : "ASC";
    const [total, rows] = await this.storage.query([
      { sql: `SELECT count(*) ${from}`, args },
      {
        sql: `SELECT sequence, at, record ${from} ORDER BY sequence ${direction} LIMIT ? OFFSET ?`,
        args: [...args, limit, Math.min((page - 1) * limit, 2 ** 40)],
      },
    ]);
    const data = (rows?.rows ?? []).map(({ sequence, at, record }) => ({
      sequence: Number(sequence),
      at: isoOf(Number(at)),
      ...JSON.parse(String(record)),
    }));
    return { total: Number(total?.rows[0]?.[0] ?? 0), data };
  }

  /** The sequence of the last event that `reader` has dealt with. A new reader starts with the last day's. */
  async placeOf(reader: string): Promise<number> {
    const [own, last] = await this.storage.query([
      { sql: "SELECT value FROM meta WHERE name = ?", args: [`place of ${reader}`] },
      { sql: "SELECT coalesce(max(sequence), 0) FROM event WHERE at < ?", args: [Date.now() - DAY_MS] },
    ]);
    if (own?.rows[0]) return Number(own.rows[0][0]);
    const place = Number(last?.rows[0]?.[0] ?? 0);
    await this.setPlace(reader, place);
    return place;
  }

  async setPlace(reader: string, sequence: number): Promise<void> {
    const sql = "INSERT OR REPLACE INTO meta VALUES (?, ?)";
    await this.storage.query([{ sql, args: [`place of ${reader}`, sequence] }], "write");
  }
}
