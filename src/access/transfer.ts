/** Moves keys between replicas, as hashes. Usage and slots stay where they are. */
import { z } from "zod";
import { RedoubtError } from "../base/mod.ts";
import { editKeys, saveKey } from "./database.ts";
import { earlier, ENDED, type KeyRecord, keyRecordSchema, type Secret } from "./record.ts";

const KIND = "redoubt-keys";
const FORMAT = 1;

const headerSchema = z.object({ kind: z.literal(KIND), format: z.number().int().positive() });
const exportSchema = headerSchema.extend({ keys: z.array(keyRecordSchema) });
export type KeyExport = z.infer<typeof exportSchema>;

/** The ids that an import touched. */
export interface KeyImport {
  added: string[];
  updated: string[];
  revoked: string[];
  unchanged: number;
  warnings: string[];
}

export function exportKeys(dataDir: string): Promise<KeyExport> {
  return editKeys(dataDir, (keys) => {
    // A replica whose clock is behind must not revive what has expired here.
    const settle = (secret: Secret): Secret =>
      (secret.expires_at ?? Infinity) <= Date.now() ? { ...secret, expires_at: ENDED } : secret;
    const records = keys.map(({ record }) => ({ ...record, secrets: record.secrets.map(settle) }));
    return { kind: KIND, format: FORMAT, keys: records };
  });
}

/** Merges an export into this appliance's keys, wholly or not at all. `origin` names the text in errors. */
export async function importKeys(dataDir: string, text: string, origin: string): Promise<KeyImport> {
  const incoming = readExport(text, origin);
  return await editKeys(dataDir, (keys, write) => {
    const before = new Map(keys.map(({ record }) => [record.id, record]));
    const merged = new Map(before);
    for (const record of incoming) merged.set(record.id, mergeKey(merged.get(record.id) ?? record, record));
    const records = [...merged.values()];
    const warnings = sharedSecretWarnings(records);
    const result: KeyImport = { added: [], updated: [], revoked: [], unchanged: 0, warnings };
    for (const record of records) {
      const old = before.get(record.id);
      if (JSON.stringify(old) === JSON.stringify(record)) {
        result.unchanged++;
        continue;
      }
      write(saveKey(record));
      const isNewlyRevoked = record.revoked_at !== null && (old?.revoked_at ?? null) === null;
      result[isNewlyRevoked ? "revoked" : old ? "updated" : "added"].push(record.id);
    }
    return result;
  });
}

function readExport(text: string, origin: string): KeyRecord[] {
  const refuse = (reason: string): RedoubtError =>
    new RedoubtError("invalid_key_export", `Cannot import keys from ${origin}: ${reason}`);
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may be a key.
    throw refuse(`it is not whole JSON. Give a file from "redoubt key export".`);
  }
  const format = headerSchema.safeParse(document).data?.format;
  if (format === undefined) throw refuse(`it is not a key export. Give a file from "redoubt key export".`);
  if (format > FORMAT) throw refuse(`its format ${format} is newer than this release's ${FORMAT}. Upgrade Redoubt.`);
  const { data, error } = exportSchema.safeParse(document);
  if (error) throw refuse(`${z.core.toDotPath(error.issues[0]!.path)} is not valid. Export the keys again.`);
  return data.keys;
}

/** The same whichever way round, and however often: the later settings, every secret, and each end at its earliest. */
export function mergeKey(a: KeyRecord, b: KeyRecord): KeyRecord {
  const ends = new Map<string, number | null>();
  for (const { hash, expires_at } of [...a.secrets, ...b.secrets]) {
    ends.set(hash, earlier(ends.get(hash) ?? null, expires_at));
  }
  return {
    ...(hasLaterSettings(b, a) ? b : a),
    revoked_at: earlier(a.revoked_at, b.revoked_at),
    secrets: [...ends].map(([hash, expires_at]) => ({ hash, expires_at })),
  };
}

function hasLaterSettings(a: KeyRecord, b: KeyRecord): boolean {
  const settings = (record: KeyRecord): string => JSON.stringify({ ...record, revoked_at: null, secrets: [] });
  const order = a.revision - b.revision || a.updated_at - b.updated_at;
  return order === 0 ? settings(a) > settings(b) : order > 0;
}

/** One text sits under two ids if it was rotated in on one replica and registered on another. */
function sharedSecretWarnings(keys: KeyRecord[]): string[] {
  const holders = new Map<string, string[]>();
  for (const { id, revoked_at, secrets } of keys) {
    if (revoked_at === null) { for (const { hash } of secrets) holders.set(hash, [...holders.get(hash) ?? [], id]); }
  }
  return [...holders.values()].filter((ids) => ids.length > 1).map((ids) =>
    `${ids.join(" and ")} share one key text. Requests count against ${ids[0]}, and revoking either ends it.`
  );
}
