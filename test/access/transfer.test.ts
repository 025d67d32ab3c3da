import fc from "fast-check";
import { expect, test } from "vitest";
import {
  createKey,
  exportKeys,
  importKeys,
  Keyring,
  listKeys,
  revokeKey,
  rotateKey,
  updateKey,
} from "../../src/access/mod.ts";
import { mergeKey } from "../../src/access/merge.ts";
import { tempDir } from "../support/program.ts";

const exported = async (dir: string) => JSON.stringify(await exportKeys(dir));
const copy = async (from: string, to: string) => importKeys(to, await exported(from), "the test");

async function serving<T>(dir: string, use: (keyring: Keyring) => T) {
  const keyring = await Keyring.open(dir, { sandbox: false, log() {} });
  const result = use(keyring);
  await keyring.close();
  return result;
}

const works = (dir: string, key: string) => serving(dir, (keyring) => keyring.find(key, Date.now()) !== undefined);

test("a key moves to another replica as a hash, and a second import changes nothing", async () => {
  const [a, b] = [tempDir(), tempDir()];
  const { id, key } = await createKey(a, { plan: "team", name: "lab" });
  expect(await exported(a)).not.toContain(key.slice(7));
  expect(await copy(a, b)).toMatchObject({ added: [id], unchanged: 0 });
  expect(await copy(a, b)).toMatchObject({ added: [], updated: [], unchanged: 1 });
  expect(await listKeys(b)).toEqual(await listKeys(a));
  expect(await works(b, key)).toBe(true);
});

test("a revocation wins over an older export and over later changes elsewhere", async () => {
  const [a, b] = [tempDir(), tempDir()];
  const { id, key } = await createKey(a, { plan: "pro" });
  const old = await exported(a);
  await copy(a, b);
  await revokeKey(b, id);
  await updateKey(a, id, { slots: 9 });
  const rotated = await rotateKey(a, id, { overlapMs: 60_000 });
  await importKeys(b, old, "the test");
  await copy(a, b);
  expect((await copy(b, a)).revoked).toEqual([id]);
  for (const dir of [a, b]) for (const text of [key, rotated.key]) expect(await works(dir, text)).toBe(false);
});

test("an older export undoes neither a rotation nor a change of settings", async () => {
  const dir = tempDir();
  const { id, key } = await createKey(dir, { plan: "pro" });
  const old = await exported(dir);
  await rotateKey(dir, id, { overlapMs: 0 });
  await updateKey(dir, id, { plan: "solo" });
  expect((await importKeys(dir, old, "the test")).unchanged).toBe(1);
  expect(await works(dir, key)).toBe(false);
});

test("an import refills no credits unless new ones were granted", async () => {
  const [a, b] = [tempDir(), tempDir()];
  const { id, key } = await createKey(a, { plan: "payg", credits: 5 });
  await copy(a, b);
  await serving(b, (keyring) => {
    const account = keyring.find(key, Date.now())!;
    account.reserveCredit(Date.now());
    account.settleCredit(true);
  });
  await updateKey(a, id, { name: "renamed" });
  await copy(a, b);
  expect((await listKeys(b))[0]).toMatchObject({ name: "renamed", credits: 4 });
  await updateKey(a, id, { credits: 5 });
  await copy(a, b);
  expect((await listKeys(b))[0]!.credits).toBe(5);
});

test("a text that two replicas know under different ids ends when either id is revoked", async () => {
  const [a, b] = [tempDir(), tempDir()];
  const { id } = await createKey(a, { plan: "pro" });
  const { key } = await rotateKey(a, id, { overlapMs: 0 });
  await createKey(b, { plan: "pro", secret: key });
  expect((await copy(a, b)).warnings).toEqual([expect.stringContaining("share one key text")]);
  await revokeKey(a, id);
  await copy(a, b);
  expect(await works(b, key)).toBe(false);
});

test.each([
  ["cut short", (text) => text.slice(0, -9), "not whole JSON"],
  ["of another kind", () => "[]", "not a key export"],
  ["of a newer format", (text) => text.replace('"format":1', '"format":2'), "format 2 is newer"],
  ["bad in one record", (text) => text.replace('"solo"', '"gold"'), "keys[1].plan is not valid"],
])("an export that is %s imports nothing", async (_, damage, message) => {
  const [a, b] = [tempDir(), tempDir()];
  await createKey(a, { plan: "pro" });
  await createKey(a, { plan: "solo" });
  await expect(importKeys(b, damage(await exported(a)), "the test")).rejects.toThrow(message);
  expect(await listKeys(b)).toEqual([]);
});

test("replicas agree whatever the order of their imports", () => {
  const end = fc.option(fc.nat(3));
  const secrets = fc.uniqueArray(fc.record({ hash: fc.constantFrom("a", "b", "c"), expires_at: end }), {
    selector: (s) => s.hash,
  });
  const record = fc.record({ revision: fc.nat(2), updated_at: fc.nat(2), slots: fc.nat(2), revoked_at: end, secrets });
  const sorted = (key) => ({ ...key, secrets: [...key.secrets].sort((x, y) => x.hash.localeCompare(y.hash)) });
  fc.assert(
    fc.property(record, record, record, (a, b, c) => {
      const all = mergeKey(mergeKey(a, b), c);
      expect(sorted(mergeKey(c, mergeKey(b, a)))).toEqual(sorted(all));
      expect(sorted(mergeKey(b, mergeKey(c, a)))).toEqual(sorted(all));
      expect(mergeKey(all, a)).toEqual(all);
      expect(all.revoked_at === null).toBe([a, b, c].every((key) => key.revoked_at === null));
    }),
    { seed: 7 },
  );
});
