import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "@libsql/client";
import { afterEach, expect, test, vi } from "vitest";
import {
  Bucket,
  createKey,
  freeSlots,
  Keyring,
  listKeys,
  listSlots,
  revokeKey,
  rotateKey,
  updateKey,
} from "../../src/access/mod.ts";
import { SANDBOX_KEY } from "../../src/model/mod.ts";
import { tempDir } from "../support/program.ts";

const HOUR = 3_600_000;
const opened = new Set<Keyring>();
afterEach(async () => {
  vi.useRealTimers();
  for (const keyring of opened) await close(keyring);
});

async function open(dir: string, options = {}) {
  const keyring = await Keyring.open(dir, { sandbox: true, log() {}, ...options });
  opened.add(keyring);
  return keyring;
}

function close(keyring: Keyring) {
  opened.delete(keyring);
  return keyring.close();
}

async function withKey(settings: Parameters<typeof createKey>[1]) {
  const dir = tempDir();
  const { id, key } = await createKey(dir, settings);
  const keyring = await open(dir);
  return { dir, id, key, keyring, account: keyring.find(key, Date.now())! };
}

function spend(account, now = Date.now()) {
  const shortage = account.reserveCredit(now);
  if (!shortage) account.settleCredit(true);
  return shortage;
}

function scanFrom(account, fingerprint: string) {
  const claim = account.claimSlot(fingerprint);
  claim?.settle(true, Date.now());
  return claim !== undefined;
}

test("a key has the published shape, and only its hash reaches owner-only files", async () => {
  const { dir, key } = await withKey({ plan: "pro" });
  expect(key).toMatch(/^rdt_v1_[A-Za-z0-9]{24}$/);
  expect(readdirSync(dir)).toContain("access.db");
  for (const name of readdirSync(dir)) {
    expect(readFileSync(join(dir, name)).includes(key.slice(7))).toBe(false);
    expect(statSync(join(dir, name)).mode & 0o777).toBe(0o600);
  }
});

test.each(
  [
    ["payg", 1000, "unlimited"],
    ["standard", "unlimited", 1],
    ["pro", "unlimited", 5],
    ["solo", "unlimited", 1],
    ["team", "unlimited", 5],
    ["agency", "unlimited", 25],
  ] as const,
)("a %s key starts with %s credits and %s slots", async (plan, credits, slots) => {
  expect(await createKey(tempDir(), { plan })).toMatchObject({ plan, credits, slots, rate: 100 });
});

test.each([
  "",
  "too-short",
  "has a space in the middle",
  "two-lines-of-text\nsecond-line",
  "ключ-ключ-ключ-ключ",
  SANDBOX_KEY,
])(
  "%j can't be registered",
  async (secret) => {
    await expect(createKey(tempDir(), { plan: "pro", secret })).rejects.toMatchObject({ code: "invalid_key" });
  },
);

test("a revoked key can't be registered again, changed or rotated", async () => {
  const dir = tempDir();
  const secret = "other_v1_0123456789abcdef";
  const { id } = await createKey(dir, { plan: "pro", secret });
  await revokeKey(dir, secret);
  await expect(createKey(dir, { plan: "pro", secret })).rejects.toThrow(`was revoked as ${id}`);
  await expect(updateKey(dir, id, { slots: 2 })).rejects.toMatchObject({ code: "key_revoked" });
  await expect(rotateKey(dir, id, { overlapMs: 0 })).rejects.toMatchObject({ code: "key_revoked" });
});

test("a name finds its one live key, and an error never repeats what may be a key", async () => {
  const dir = tempDir();
  await revokeKey(dir, (await createKey(dir, { plan: "pro", name: "ci" })).id);
  const { id } = await createKey(dir, { plan: "pro", name: "ci" });
  expect((await updateKey(dir, "ci", { rate: 5 })).id).toBe(id);
  await createKey(dir, { plan: "pro", name: "ci" });
  await expect(revokeKey(dir, "ci")).rejects.toMatchObject({ code: "ambiguous_key" });
  await expect(revokeKey(dir, "mistyped_0123456789abcdef")).rejects.toThrow(/^(?!.*mistyped)There is no key/);
  await expect(createKey(dir, { plan: "pro", name: SANDBOX_KEY })).rejects.toMatchObject({ code: "invalid_name" });
});

test("a change of plan brings that plan's limits, and any other change keeps the rest", async () => {
  const dir = tempDir();
  const { id } = await createKey(dir, { plan: "payg", credits: 5, rate: 7 });
  expect(await updateKey(dir, id, { name: "lab" })).toMatchObject({ credits: 5, rate: 7, name: "lab" });
  expect(await updateKey(dir, id, { plan: "team" })).toMatchObject({ credits: "unlimited", slots: 5, rate: 7 });
  expect(await updateKey(dir, id, { plan: "pro", slots: 9 })).toMatchObject({ plan: "pro", slots: 9 });
});

test("a rotated key's old text works until the overlap ends, on the same account", async () => {
  const { dir, id, key, keyring, account } = await withKey({ plan: "pro" });
  const next = await rotateKey(dir, id, { overlapMs: HOUR });
  await rotateKey(dir, id, { overlapMs: 5 * HOUR });
  await keyring.sync();
  expect(keyring.find(key, Date.now())).toBe(account);
  expect(keyring.find(key, Date.now() + 2 * HOUR)).toBeUndefined();
  expect(keyring.find(next.key, Date.now() + 2 * HOUR)).toBe(account);
});

test("a clock that is set back revives neither a revoked key nor one replaced with no overlap", async () => {
  const { dir, id, key, keyring } = await withKey({ plan: "pro" });
  const next = await rotateKey(dir, id, { overlapMs: 0 });
  await keyring.sync();
  expect(keyring.find(key, -1)).toBeUndefined();
  await revokeKey(dir, id);
  await keyring.sync();
  expect(keyring.find(next.key, -1)).toBeUndefined();
});

test("a key that was rotated while the clock was years ahead ends once the clock is right, and for good", async () => {
  const { dir, id, key, keyring } = await withKey({ plan: "pro" });
  const ahead = Date.now() + 5 * 365 * 24 * HOUR;
  vi.useFakeTimers({ toFake: ["Date"], now: ahead });
  const next = await rotateKey(dir, id, { overlapMs: HOUR });
  await keyring.sync();
  expect(keyring.find(key, Date.now())).toBeDefined();
  vi.useRealTimers();
  expect([keyring.find(key, Date.now()), keyring.find(next.key, Date.now())]).toEqual([undefined, expect.anything()]);
  await keyring.sync();
  expect(keyring.find(key, ahead)).toBeUndefined();
});

test("an overlap that has run out does not start again when the clock is set back", async () => {
  const { dir, id, key, keyring } = await withKey({ plan: "pro" });
  await rotateKey(dir, id, { overlapMs: HOUR });
  await keyring.sync();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * HOUR });
  await keyring.sync();
  vi.useRealTimers();
  expect(keyring.find(key, Date.now())).toBeUndefined();
});

test("a reserved credit can't be spent twice, and comes back if it is not spent", async () => {
  const { account } = await withKey({ plan: "payg", credits: 1 });
  expect(account.reserveCredit(Date.now())).toBeUndefined();
  expect(account.reserveCredit(Date.now())).toBe("no_credits");
  account.settleCredit(false);
  expect([spend(account), spend(account)]).toEqual([undefined, "no_credits"]);
});

test("spending survives a restart and a change of name, and new credits are a full balance", async () => {
  const { dir, id, key, keyring, account } = await withKey({ plan: "payg", credits: 3 });
  spend(account);
  await updateKey(dir, id, { name: "lab" });
  await keyring.refresh();
  spend(account);
  await close(keyring);
  expect((await listKeys(dir))[0]).toMatchObject({ credits: 1, used_this_month: 2 });
  const again = await open(dir);
  expect(again.find(key, Date.now())!.creditsLeft).toBe(1);
  await updateKey(dir, id, { credits: 3 });
  await again.sync();
  expect(again.find(key, Date.now())!.creditsLeft).toBe(3);
});

test("a monthly cap starts afresh with each UTC month", async () => {
  const { account } = await withKey({ plan: "standard", monthlyCap: 1 });
  const newYear = Date.parse("2031-01-01T00:00:00Z");
  const times = [newYear - 2, newYear - 1, newYear, newYear + 1];
  expect(times.map((now) => spend(account, now))).toEqual([
    undefined,
    "monthly_cap_reached",
    undefined,
    "monthly_cap_reached",
  ]);
});

test("a scan in flight holds its slot, and one that fails leaves it free", async () => {
  const { account } = await withKey({ plan: "solo" });
  const [first, twin] = [account.claimSlot("a")!, account.claimSlot("a")!];
  first.settle(false, 0);
  expect(account.claimSlot("b")).toBeUndefined();
  twin.settle(false, 0);
  expect(["b", "a", "b"].map((system) => scanFrom(account, system))).toEqual([true, false, true]);
});

test("slots with any text in their names survive a restart, and a lowered limit keeps the oldest", async () => {
  const { dir, id, key, keyring, account } = await withKey({ plan: "team" });
  const systems = ["z\0z", "\ud800", "a'\"b"];
  for (const system of systems) scanFrom(account, system);
  await close(keyring);
  await updateKey(dir, id, { slots: 2 });
  const again = (await open(dir)).find(key, Date.now());
  expect(systems.map((system) => scanFrom(again, system))).toEqual([true, true, false]);
});

test("a slot that a command frees stays free, though the server had a scan of it still to save", async () => {
  const { dir, id, keyring, account } = await withKey({ plan: "solo" });
  scanFrom(account, "a");
  await keyring.sync();
  scanFrom(account, "a");
  await freeSlots(dir, id, `a.1700000000.${"f".repeat(20)}`);
  await keyring.sync();
  expect((await listSlots(dir, id)).slots).toEqual([]);
  expect(scanFrom(account, "b")).toBe(true);
});

test("after finding the file locked, a server still saves its usage and still sees a revocation", async () => {
  const { dir, id, key, keyring, account } = await withKey({ plan: "solo", credits: 2 });
  const other = createClient({ url: `file:${dir}/access.db` });
  const lock = await other.transaction("write");
  await lock.execute("CREATE TABLE any_change (n)");
  spend(account);
  scanFrom(account, "a");
  await keyring.sync();
  await lock.commit();
  other.close();
  await keyring.refresh();
  expect(scanFrom(account, "b")).toBe(false);
  await keyring.sync();
  expect(keyring.problems).toEqual([]);
  expect((await listSlots(dir, id)).key).toMatchObject({ credits: 1, slots_used: 1 });
  await revokeKey(dir, id);
  await keyring.sync();
  expect(keyring.find(key, Date.now())).toBeUndefined();
});

test("a file of a newer format, or a damaged one, is refused by name", async () => {
  const [newer, damaged] = [tempDir(), tempDir()];
  const client = createClient({ url: `file:${newer}/access.db` });
  await client.execute("PRAGMA user_version = 2");
  client.close();
  await expect(listKeys(newer)).rejects.toThrow(/access\.db.*format 2 is newer/);
  writeFileSync(join(damaged, "access.db"), "x".repeat(5000));
  await expect(open(damaged)).rejects.toThrow(/Cannot open the API keys in .*access\.db/);
});

test("a key may burst to 1,000 requests, and then makes 100 a second", async () => {
  const { account } = await withKey({ plan: "pro" });
  const admitted = (now: number) => Array.from({ length: 1500 }, () => account.admit(now)).filter((wait) => wait === 0);
  const start = Date.now();
  expect([start, start + 2000, start + HOUR].map((now) => admitted(now).length)).toEqual([1000, 200, 1000]);
  expect(account.admit(start + HOUR)).toBe(1);
});

test("a bucket keeps refilling after the clock is set back", () => {
  const bucket = new Bucket(1, 1);
  expect([HOUR, HOUR, 0, 1000].map((now) => bucket.take(now))).toEqual([0, 1, 1, 0]);
});
