/** Moves keys between replicas, as hashes. Usage and slots stay where they are. */
import { z } from "zod";
import { RedoubtError } from "../base/mod.ts";
import { parseJson } from "../io/mod.ts";
import { saveKey } from "./database.ts";
import { editKeys } from "./edit.ts";
import { mergeKeys } from "./merge.ts";
import { type KeyRecord, keyRecordSchema, recordsOf } from "./record.ts";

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
  return editKeys(dataDir, (keys) => ({ kind: KIND, format: FORMAT, keys: recordsOf(keys) }));
}

/** Merges an export into this appliance's keys, wholly or not at all. `origin` names the text in errors. */
export async function importKeys(dataDir: string, text: string, origin: string): Promise<KeyImport> {
  const incoming = readExport(text, origin);
  return await editKeys(dataDir, (keys, write) => {
    const before = new Map(keys.map(({ record }) => [record.id, record]));
    const records = mergeKeys([...before.values(), ...incoming]);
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
    document = parseJson(text);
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

/** One secret has two ids if it was rotated in on one replica and registered on another. */
function sharedSecretWarnings(keys: KeyRecord[]): string[] {
  const holders = new Map<string, string[]>();
  for (const { id, revoked_at, secrets } of keys) {
    if (revoked_at === null) { for (const { hash } of secrets) holders.set(hash, [...holders.get(hash) ?? [], id]); }
  }
  return [...holders.values()].filter((ids) => ids.length > 1).map((ids) =>
    `${ids.join(" and ")} share one key text. Requests count against ${ids[0]}, and revoking either ends it.`
  );
}
