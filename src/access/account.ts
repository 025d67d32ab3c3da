import type { InStatement } from "@libsql/client";
import { BURST_SECONDS, type Plan, PLANS } from "../model/mod.ts";
import { Bucket } from "./bucket.ts";
import { deleteSlot, insertSlot, saveUsage, touchSlot } from "./database.ts";
import { amountOf, currentUsage, type KeyRecord, type KeyState, type Slot, systemOf, type Usage } from "./record.ts";

/** A slot that a scan is using. Exactly one call of `settle` ends that: a scan that failed leaves no slot taken. */
export interface SlotClaim {
  settle(succeeded: boolean, now: number): void;
}

const NO_SLOT_NEEDED: SlotClaim = { settle() {} };

/**
 * One key in a running server. Its methods touch only memory and never await, so that no two requests can both take
 * the last credit or slot.
 */
export class Account {
  #record: KeyRecord;
  #bucket: Bucket;
  #usage: Usage;
  #month = { from: 0, until: 0 };
  /** Credits set aside for requests in flight. */
  #reserved = 0;
  #slots = new Map<string, Slot>();
  /** The number of scans in flight for each system. */
  #scanning = new Map<string, number>();
  #hasUnsavedUsage = false;
  #unsavedSlots = new Map<Slot, typeof insertSlot>();

  constructor(state: KeyState, now: number) {
    this.#record = state.record;
    this.#bucket = bucketOf(state.record);
    this.#usage = state.usage;
    this.reload(state, now);
  }

  get record(): Readonly<KeyRecord> {
    return this.#record;
  }

  get state(): KeyState {
    return { record: this.#record, usage: this.#usage, slots: [...this.#slots.values()] };
  }

  get plan(): Plan {
    return PLANS[this.#record.plan];
  }

  /** Infinity for a key that has no balance. */
  get creditsLeft(): number {
    return Math.max(0, amountOf(this.#record.credits) - this.#usage.spent - this.#reserved);
  }

  /** Counts a request against the rate limit. Returns 0, or the seconds to wait. */
  admit(now: number): number {
    this.#usage.requests++;
    this.#usage.last_used_at = now;
    this.#hasUnsavedUsage = true;
    return this.#bucket.take(now);
  }

  /** Sets a credit aside, or says why it can't. Follow a success with one {@link settleCredit}. */
  reserveCredit(now: number): "no_credits" | "monthly_cap_reached" | undefined {
    if (now < this.#month.from || now >= this.#month.until) this.#bringUpToDate(now);
    if (this.creditsLeft < 1) return "no_credits";
    if (this.#usage.month_spent + this.#reserved >= amountOf(this.#record.monthly_cap)) return "monthly_cap_reached";
    this.#reserved++;
  }

  settleCredit(isSpent: boolean): void {
    this.#reserved--;
    if (!isSpent) return;
    this.#usage.spent++;
    this.#usage.month_spent++;
    this.#hasUnsavedUsage = true;
  }

  /** Undefined if every slot is another system's. Where the limit was lowered, the first to have come keep theirs. */
  claimSlot(fingerprint: string): SlotClaim | undefined {
    const { slots } = this.#record;
    if (slots === "unlimited") return NO_SLOT_NEEDED;
    const system = systemOf(fingerprint);
    const queue = new Set([...this.#slots.keys(), ...this.#scanning.keys(), system]);
    if ([...queue].indexOf(system) >= slots) return undefined;
    this.#scanning.set(system, (this.#scanning.get(system) ?? 0) + 1);
    return {
      settle: (succeeded, now) => {
        const others = this.#scanning.get(system)! - 1;
        if (others > 0) this.#scanning.set(system, others);
        else this.#scanning.delete(system);
        if (succeeded) this.#keepSlot(system, now);
      },
    };
  }

  /** Gives back the slot of a system that is no longer kept under this key. */
  releaseSlot(system: string): void {
    const slot = this.#slots.get(system);
    if (!slot) return;
    this.#slots.delete(system);
    for (const other of this.#unsavedSlots.keys()) if (other.system === system) this.#unsavedSlots.delete(other);
    this.#unsavedSlots.set(slot, deleteSlot);
  }

  /** Takes on what commands have changed. Usage is the server's own to write, so memory is never behind the file. */
  reload({ record, slots }: KeyState, now: number): void {
    if (record.rate !== this.#record.rate) this.#bucket = bucketOf(record);
    this.#record = record;
    this.#bringUpToDate(now);
    this.#slots = new Map(slots.map((slot) => [slot.system, slot]));
    for (const [slot, save] of this.#unsavedSlots) {
      if (save === insertSlot) this.#slots.set(slot.system, slot);
      if (save === deleteSlot) this.#slots.delete(slot.system);
    }
  }

  /** Hands over what is not yet saved. Call `restore` if it could not be written. */
  takeUnsaved(): { statements: InStatement[]; restore(): void } {
    const { id } = this.#record;
    const slots = this.#unsavedSlots;
    const statements = [...slots].map(([slot, save]) => save(id, slot));
    if (this.#hasUnsavedUsage) statements.push(saveUsage(id, this.#usage));
    this.#unsavedSlots = new Map();
    this.#hasUnsavedUsage = false;
    const restore = (): void => {
      this.#unsavedSlots = new Map([...this.#unsavedSlots, ...slots]);
      this.#hasUnsavedUsage ||= statements.length > 0;
    };
    return { statements, restore };
  }

  #keepSlot(system: string, now: number): void {
    const known = this.#slots.get(system);
    const slot = known ?? { system, first_seen: now, last_seen: now };
    slot.last_seen = now;
    this.#slots.set(system, slot);
    if (!this.#unsavedSlots.has(slot)) this.#unsavedSlots.set(slot, known ? touchSlot : insertSlot);
  }

  #bringUpToDate(now: number): void {
    this.#usage = currentUsage(this.#usage, this.#record, now);
    const date = new Date(now);
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
    this.#month = { from: Date.UTC(year, month), until: Date.UTC(year, month + 1) };
  }
}

function bucketOf({ rate }: KeyRecord): Bucket {
  return new Bucket(amountOf(rate), amountOf(rate) * BURST_SECONDS);
}
