import { z } from "zod";
import { DAY_MS } from "../base/mod.ts";
import { type Limit, limitSchema, PLAN_NAMES, ROLES } from "../model/mod.ts";

/** Milliseconds since 1970. */
const time = z.number().int().min(0).max(8.64e15);

/** An expiry that is past by every clock, however wrong. */
export const ENDED = 0;

/** Two replicas' clocks may differ by this much. */
const CLOCK_TOLERANCE_MS = 3_600_000;

/** Taken for the overlap of a secret that was replaced before overlaps were recorded. */
const LONGEST_UNRECORDED_OVERLAP_MS = 180 * DAY_MS;

const secretSchema = z.object({
  hash: z.string().regex(/^[0-9a-f]{64}$/),
  expires_at: time.nullable(),
  /** How long before `expires_at` it was replaced. An end further off than this was set by a clock that was ahead. */
  overlap_ms: z.number().int().min(0).optional(),
});
export type Secret = z.infer<typeof secretSchema>;

export const keyNameSchema = z.string().max(100).regex(/^\P{Cc}*$/u);

/** A key as the operator set it up: all that moves between replicas. */
export const keyRecordSchema = z.object({
  id: z.string().regex(/^key_[0-9a-f]{12}$/),
  name: keyNameSchema,
  plan: z.enum(PLAN_NAMES),
  role: z.enum(ROLES).optional(),
  credits: limitSchema,
  /** Names the grant of `credits`. Spending counts against one grant, so a new one is a full balance. */
  grant: z.uuid(),
  monthly_cap: limitSchema,
  slots: limitSchema,
  rate: z.union([z.number().int().positive(), z.literal("unlimited")]),
  created_at: time,
  updated_at: time,
  /** Counts changes of the settings, which orders two copies without trusting a clock. */
  revision: z.number().int().positive(),
  revoked_at: time.nullable(),
  secrets: z.array(secretSchema).min(1),
});
export type KeyRecord = z.infer<typeof keyRecordSchema>;

/** What a key has used on this appliance. */
export const usageSchema = z.object({
  grant: z.string(),
  spent: z.number(),
  month: z.string(),
  month_spent: z.number(),
  requests: z.number(),
  last_used_at: time.nullable(),
});
export type Usage = z.infer<typeof usageSchema>;

/** A system that holds one of a key's scan slots. */
export interface Slot {
  system: string;
  first_seen: number;
  last_seen: number;
}

export interface KeyState {
  record: KeyRecord;
  usage: Usage;
  /** In the order that they were taken. */
  slots: Slot[];
}

export function recordsOf(keys: KeyState[]): KeyRecord[] {
  return keys.map(({ record }) => record);
}

export function noUsage(): Usage {
  return { grant: "", spent: 0, month: "", month_spent: 0, requests: 0, last_used_at: null };
}

/** `usage` less what belongs to an earlier grant or another month. */
export function currentUsage(usage: Usage, record: KeyRecord, now: number): Usage {
  const month = monthOf(now);
  return {
    ...usage,
    grant: record.grant,
    spent: usage.grant === record.grant ? usage.spent : 0,
    month,
    month_spent: usage.month === month ? usage.month_spent : 0,
  };
}

function monthOf(time: number): string {
  return new Date(time).toISOString().slice(0, 7);
}

export function amountOf(limit: Limit): number {
  return limit === "unlimited" ? Infinity : limit;
}

/** The earlier of two ends, where null is never. */
export function earlier(a: number | null, b: number | null): number | null {
  return a === null ? b : b === null ? a : Math.min(a, b);
}

export function isInForce({ expires_at, overlap_ms = LONGEST_UNRECORDED_OVERLAP_MS }: Secret, now: number): boolean {
  if (expires_at === null) return true;
  return expires_at !== ENDED && now < expires_at && expires_at - now <= overlap_ms + CLOCK_TOLERANCE_MS;
}

/** Of two copies of a secret, the one that ends first. */
export function endsFirst(a: Secret, b: Secret): Secret {
  if (a.expires_at !== b.expires_at) return earlier(a.expires_at, b.expires_at) === a.expires_at ? a : b;
  return (a.overlap_ms ?? Infinity) <= (b.overlap_ms ?? Infinity) ? a : b;
}

/** Whether a secret is out of force by the clock alone, so that another reading of the clock could bring it back. */
export function isPastOverlap(secret: Secret, now: number): boolean {
  return secret.expires_at !== ENDED && !isInForce(secret, now);
}

export function withPastOverlapsEnded(record: KeyRecord, now: number): KeyRecord {
  const secrets = record.secrets.map((each) =>
    isPastOverlap(each, now) ? { hash: each.hash, expires_at: ENDED } : each
  );
  return { ...record, secrets };
}

/** The part of a fingerprint that names its system. Some scanners append a time and a signature to each scan's. */
export function systemOf(fingerprint: string): string {
  return /^(.+)\.\d+\.[0-9a-f]{20}$/is.exec(fingerprint)?.[1] ?? fingerprint;
}
