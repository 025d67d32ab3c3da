import type { Limit, PlanName, Role } from "../model/mod.ts";
import { currentUsage, type KeyState, type Slot } from "./record.ts";

/** A key as the operator is shown it: no secret and no hash. */
export interface KeyInfo {
  id: string;
  name: string;
  plan: PlanName;
  role: Role | null;
  status: "active" | "revoked";
  /** What is left. */
  credits: Limit;
  monthly_cap: Limit;
  used_this_month: number;
  slots: Limit;
  slots_used: number;
  rate: Limit;
  requests: number;
  created_at: string;
  last_used_at: string | null;
  revoked_at: string | null;
  /** When the last secret that a rotation replaced stops working; null if none still works. */
  overlap_ends_at: string | null;
}

export interface SlotInfo {
  fingerprint: string;
  first_seen: string;
  last_seen: string;
}

const iso = (time: number): string => new Date(time).toISOString();
const isoOrNull = (time: number | null): string | null => time === null ? null : iso(time);

export function describeKey({ record, usage: stored, slots }: KeyState): KeyInfo {
  const now = Date.now();
  const usage = currentUsage(stored, record, now);
  const isActive = record.revoked_at === null;
  const overlapEnd = Math.max(...record.secrets.map((secret) => secret.expires_at ?? 0));
  return {
    id: record.id,
    name: record.name,
    plan: record.plan,
    role: record.role ?? null,
    status: isActive ? "active" : "revoked",
    credits: record.credits === "unlimited" ? record.credits : Math.max(0, record.credits - usage.spent),
    monthly_cap: record.monthly_cap,
    used_this_month: usage.month_spent,
    slots: record.slots,
    slots_used: slots.length,
    rate: record.rate,
    requests: usage.requests,
    created_at: iso(record.created_at),
    last_used_at: isoOrNull(usage.last_used_at),
    revoked_at: isoOrNull(record.revoked_at),
    overlap_ends_at: isActive && overlapEnd > now ? iso(overlapEnd) : null,
  };
}

export function describeSlot(slot: Slot): SlotInfo {
  return { fingerprint: slot.system, first_seen: iso(slot.first_seen), last_seen: iso(slot.last_seen) };
}
