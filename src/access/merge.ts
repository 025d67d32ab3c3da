/** Joins copies of keys, from another replica, a backup or the second copy. No merge undoes a revocation. */
import { earlier, endsFirst, type KeyRecord, type Secret } from "./record.ts";

/** Keeps the later settings, every secret, and the earliest of each expiry. Order and repetition don't matter. */
export function mergeKey(a: KeyRecord, b: KeyRecord): KeyRecord {
  const secrets = new Map<string, Secret>();
  for (const secret of [...a.secrets, ...b.secrets]) {
    secrets.set(secret.hash, endsFirst(secrets.get(secret.hash) ?? secret, secret));
  }
  return {
    ...(hasLaterSettings(b, a) ? b : a),
    revoked_at: earlier(a.revoked_at, b.revoked_at),
    secrets: [...secrets.values()],
  };
}

function hasLaterSettings(a: KeyRecord, b: KeyRecord): boolean {
  const settings = (record: KeyRecord): string => JSON.stringify({ ...record, revoked_at: null, secrets: [] });
  const order = a.revision - b.revision || a.updated_at - b.updated_at;
  return order === 0 ? settings(a) > settings(b) : order > 0;
}

/** One record for each id, in the order that the ids first appear. */
export function mergeKeys(records: KeyRecord[]): KeyRecord[] {
  const merged = new Map<string, KeyRecord>();
  for (const record of records) merged.set(record.id, mergeKey(merged.get(record.id) ?? record, record));
  return [...merged.values()];
}

/** Those of `records` that `before` lacks, or holds with other content. */
export function changedKeys(before: KeyRecord[], records: KeyRecord[]): KeyRecord[] {
  const texts = new Set(before.map((record) => JSON.stringify(record)));
  return records.filter((record) => !texts.has(JSON.stringify(record)));
}

/** Whether `others` know of a key, or of a change to one, that `records` lack. */
export function isBehind(records: KeyRecord[], others: KeyRecord[]): boolean {
  return changedKeys(records, mergeKeys([...records, ...others])).length > 0;
}
