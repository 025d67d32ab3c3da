/** What the operator does to keys. Each call is one transaction, and may run beside a server. */
import { randomUUID } from "node:crypto";
import { RedoubtError } from "../base/mod.ts";
import { DEFAULT_RATE, type Limit, type PlanName, PLANS, type Role } from "../model/mod.ts";
import { deleteSlot, saveKey } from "./database.ts";
import { editKeys } from "./edit.ts";
import {
  ENDED,
  endsFirst,
  keyNameSchema,
  type KeyRecord,
  keyRecordSchema,
  type KeyState,
  noUsage,
  systemOf,
} from "./record.ts";
import { generateSecret, hashSecret, keyIdOf, requireUsableSecret } from "./secret.ts";
import { describeKey, describeSlot, type KeyInfo, type SlotInfo } from "./summary.ts";

export interface KeySettings {
  plan?: PlanName;
  name?: string;
  role?: Role | "none";
  /** The balance from now on. */
  credits?: Limit;
  monthlyCap?: Limit;
  slots?: Limit;
  rate?: Limit;
}

/** A key with its secret, which is known only when it is issued. */
export type IssuedKey = KeyInfo & { key: string };

interface NewSecret {
  /** A secret that clients already hold, in place of a generated one. */
  secret?: string;
  /** Called before the change is saved. If it throws, as when the secret cannot be printed, nothing changes. */
  show?: (key: IssuedKey) => void;
}

/** Makes a key, or registers `secret` as one. The data directory must exist. */
export function createKey(
  dataDir: string,
  settings: KeySettings & NewSecret & { plan: PlanName },
): Promise<IssuedKey> {
  return editKeys(dataDir, (keys, write) => {
    const { key, hash } = newSecret(keys, settings.secret);
    const now = Date.now();
    const record = withSettings({
      id: keyIdOf(hash),
      name: "",
      ...planDefaults(settings.plan),
      rate: DEFAULT_RATE,
      created_at: now,
      updated_at: now,
      revision: 0,
      revoked_at: null,
      secrets: [{ hash, expires_at: null }],
    }, settings);
    write(saveKey(record));
    const issued = { ...describeKey({ record, usage: noUsage(), slots: [] }), key };
    settings.show?.(issued);
    return issued;
  });
}

export function listKeys(dataDir: string): Promise<KeyInfo[]> {
  return editKeys(dataDir, (keys) => keys.map(describeKey));
}

/** A change of plan brings that plan's credits, cap and slots, unless `settings` gives others. */
export function updateKey(dataDir: string, which: string, settings: KeySettings): Promise<KeyInfo> {
  return editKeys(dataDir, (keys, write) => {
    const state = findLiveKey(keys, which);
    const { plan = state.record.plan } = settings;
    const base = plan === state.record.plan ? state.record : { ...state.record, ...planDefaults(plan) };
    const record = withSettings(base, settings);
    write(saveKey(record));
    return describeKey({ ...state, record });
  });
}

/** Gives a key a new secret. The old ones work for `overlapMs` more at most, and share its credits, slots and rate. */
export function rotateKey(
  dataDir: string,
  which: string,
  { overlapMs, secret, show }: NewSecret & { overlapMs: number },
): Promise<IssuedKey> {
  return editKeys(dataDir, (keys, write) => {
    const state = findLiveKey(keys, which);
    const { key, hash } = newSecret(keys, secret);
    const end = overlapMs === 0 ? { expires_at: ENDED } : { expires_at: Date.now() + overlapMs, overlap_ms: overlapMs };
    const old = state.record.secrets.map((each) => endsFirst(each, { hash: each.hash, ...end }));
    const record = { ...state.record, secrets: [...old, { hash, expires_at: null }] };
    write(saveKey(record));
    const issued = { ...describeKey({ ...state, record }), key };
    show?.(issued);
    return issued;
  });
}

/** For good: the record stays, so that no import or registration can bring the key back. */
export function revokeKey(dataDir: string, which: string): Promise<KeyInfo> {
  return editKeys(dataDir, (keys, write) => {
    const state = findKey(keys, which);
    const record = { ...state.record, revoked_at: state.record.revoked_at ?? Date.now() };
    write(saveKey(record));
    return describeKey({ ...state, record });
  });
}

export function listSlots(dataDir: string, which: string): Promise<{ key: KeyInfo; slots: SlotInfo[] }> {
  return editKeys(dataDir, (keys) => {
    const state = findKey(keys, which);
    return { key: describeKey(state), slots: state.slots.map(describeSlot) };
  });
}

/** Frees the slot of one fingerprint, or all of the key's. Returns those freed. */
export function freeSlots(
  dataDir: string,
  which: string,
  fingerprint?: string,
): Promise<{ id: string; freed: SlotInfo[] }> {
  return editKeys(dataDir, (keys, write) => {
    const { record: { id }, slots } = findKey(keys, which);
    const names = fingerprint === undefined ? undefined : [fingerprint, systemOf(fingerprint)];
    const freed = slots.filter((slot) => names?.includes(slot.system) ?? true);
    if (names && freed.length === 0) {
      const message = `Key ${id} has no slot for that fingerprint. See "redoubt key slots ${id}".`;
      throw new RedoubtError("unknown_slot", message);
    }
    for (const slot of freed) write(deleteSlot(id, slot));
    return { id, freed: freed.map(describeSlot) };
  });
}

function planDefaults(plan: PlanName): Pick<KeyRecord, "plan" | "credits" | "grant" | "monthly_cap" | "slots"> {
  const { credits, slots } = PLANS[plan];
  return { plan, credits, grant: randomUUID(), monthly_cap: "unlimited", slots };
}

function withSettings(record: KeyRecord, settings: KeySettings): KeyRecord {
  const name = settings.name ?? record.name;
  // A name is printed and audited, so a key pasted in its place must go no further.
  if (!keyNameSchema.safeParse(name).success || name.includes("rdt_v1_")) {
    throw new RedoubtError("invalid_name", "Cannot use that name: give one line of up to 100 characters, not a key.");
  }
  return keyRecordSchema.parse({
    ...record,
    name,
    role: settings.role === "none" ? undefined : settings.role ?? record.role,
    credits: settings.credits ?? record.credits,
    grant: settings.credits === undefined ? record.grant : randomUUID(),
    monthly_cap: settings.monthlyCap ?? record.monthly_cap,
    slots: settings.slots ?? record.slots,
    rate: settings.rate ?? record.rate,
    updated_at: Date.now(),
    revision: record.revision + 1,
  });
}

function newSecret(keys: KeyState[], key = generateSecret()): { key: string; hash: string } {
  requireUsableSecret(key);
  const hash = hashSecret(key);
  const owner = ownerOf(keys, hash)?.record;
  if (owner) {
    const state = owner.revoked_at === null ? "is already registered as" : "was revoked as";
    throw new RedoubtError("duplicate_key", `Cannot register that key: it ${state} ${owner.id}. Use another.`);
  }
  return { key, hash };
}

function ownerOf(keys: KeyState[], hash: string): KeyState | undefined {
  return keys.find(({ record }) => record.secrets.some((secret) => secret.hash === hash));
}

/** `which` is an id, a name or the key itself. */
function findKey(keys: KeyState[], which: string): KeyState {
  const exact = keys.find(({ record }) => record.id === which) ?? ownerOf(keys, hashSecret(which));
  if (exact) return exact;
  const named = keys.filter(({ record }) => which !== "" && record.name === which);
  const live = named.filter(({ record }) => record.revoked_at === null);
  const [found, ...others] = live.length > 0 ? live : named;
  if (found && others.length === 0) return found;
  if (found) {
    const ids = [found, ...others].map(({ record }) => record.id).join(", ");
    throw new RedoubtError("ambiguous_key", `Several keys are named "${which}". Give one of their ids: ${ids}.`);
  }
  const couldBeKey = which.length >= 16 && !/^key_[0-9a-f]{12}$/.test(which);
  const shown = couldBeKey ? "with that id, name or text" : `"${which}"`;
  throw new RedoubtError("unknown_key", `There is no key ${shown}. See "redoubt key list".`);
}

function findLiveKey(keys: KeyState[], which: string): KeyState {
  const state = findKey(keys, which);
  if (state.record.revoked_at === null) return state;
  const message = `Key ${state.record.id} is revoked, which can't be undone. Make another with "redoubt key create".`;
  throw new RedoubtError("key_revoked", message);
}
