import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import * as store from "../../src/store/mod.ts";
import { dataDirWith, importFile, said, serve, startInProcess } from "../store/support.ts";
import { cvesSaying, makeSnapshot } from "../support/snapshots.ts";

async function importAndWait(dataDir: string, sequence: number, options = {}) {
  return await store.waitForServer(dataDir, await importFile(dataDir, (await makeSnapshot(sequence, options)).file));
}

test("a server starts empty, and serves each import and rollback by the time that it returns", async () => {
  const dataDir = await dataDirWith();
  const { appliance, says } = await startInProcess(dataDir);
  expect(await appliance.status()).toMatchObject({ ready: false, snapshot: null });
  expect([await importAndWait(dataDir, 1), says()]).toEqual([true, "v1"]);
  expect([await importAndWait(dataDir, 2), says()]).toEqual([true, "v2"]);
  expect([await store.waitForServer(dataDir, await store.rollBack(dataDir)), says()]).toEqual([true, "v1"]);
  expect(await store.readStatus(dataDir)).toEqual(await appliance.status());
  await appliance.close();
  expect(await importAndWait(dataDir, 3)).toBe(false);
});

test("a request that holds the old snapshot keeps it whole, and it is closed after that request", async () => {
  const dataDir = await dataDirWith(1);
  const { appliance } = await startInProcess(dataDir);
  const old = appliance.current()!;
  const [first, second] = [old.hold(), old.hold()];
  for (const sequence of [2, 3, 4]) await importAndWait(dataDir, sequence);
  first();
  first();
  expect(said(old)).toBe("v1");
  second();
  expect(() => said(old)).toThrow();
});

test("a snapshot that the server can't load fails the import's wait, while the old one is served", async () => {
  const dataDir = await dataDirWith(1);
  let broken = false;
  const runJob = (job) => broken ? Promise.reject(new Error("Out of memory.")) : store.runJob(job);
  const { says } = await startInProcess(dataDir, { runJob });
  broken = true;
  await expect(importAndWait(dataDir, 2)).rejects.toThrow("the running server could not load it: Out of memory.");
  expect(says()).toBe("v1");
  expect((await store.readStatus(dataDir)).warnings).toEqual([expect.stringContaining("not being served")]);
  broken = false;
  // Importing the same file again is how an operator asks for another try.
  await importAndWait(dataDir, 2);
  expect([says(), (await store.readStatus(dataDir)).warnings]).toEqual(["v2", []]);
});

test("an allow list that can't be read is said aloud, until it is mended", async () => {
  const dataDir = await dataDirWith(1);
  const { appliance } = await startInProcess(dataDir);
  const warnings = async () => (await appliance.status()).warnings.join();
  mkdirSync(join(dataDir, "allow-list.txt"));
  await expect.poll(warnings).toContain("last readable allow list stays in force");
  rmSync(join(dataDir, "allow-list.txt"), { recursive: true });
  writeFileSync(join(dataDir, "allow-list.txt"), "");
  await expect.poll(warnings).toBe("");
});

test("a second server on one directory is refused, and a killed one leaves no lock", async () => {
  const dataDir = await dataDirWith(1);
  const first = await serve(dataDir);
  await expect(startInProcess(dataDir)).rejects.toThrow(`Another server (process ${first.pid})`);
  await first.stop("SIGKILL");
  expect((await startInProcess(dataDir)).says()).toBe("v1");
});

test("pollers miss no change across late, skipped and rolled-back snapshots and restarts", async () => {
  const dataDir = await dataDirWith();
  let cves = cvesSaying("first", 30);
  // Every snapshot was built long before it arrives, and says nothing of its changes in any date.
  const publish = async (sequence: number, changes: Record<string, string>, removed = "") => {
    cves = Object.fromEntries(Object.entries({ ...cves, ...changes }).filter(([id]) => id !== removed));
    return (await makeSnapshot(sequence, { cves, builtAt: new Date(Date.UTC(2024, 5, sequence)) })).file;
  };
  const install = async (file: string) => store.waitForServer(dataDir, await importFile(dataDir, file));
  await install(await publish(1, {}));
  let server = await serve(dataDir);

  const pollers = [
    { nextSince: (_: string, askedAt: string) => askedAt },
    // This one has no use for a clock, so its own may be anything.
    { nextSince: (asOf: string) => asOf },
  ].map((poller) => ({ ...poller, since: "2000-01-01", copy: {} as Record<string, string> }));
  const poll = async () => {
    const counts: number[] = [];
    const { body: all } = await server.get("/cve?severity=HIGH&limit=100");
    for (const poller of pollers) {
      await sleep(3);
      const askedAt = new Date().toISOString();
      const { body } = await server.get(`/cve?limit=100&changed_since=${poller.since}`);
      for (const { cve_id, description, removed } of body.data) {
        if (removed) delete poller.copy[cve_id];
        else poller.copy[cve_id] = description;
      }
      poller.since = poller.nextSince(body.as_of, askedAt);
      expect(poller.copy).toEqual(Object.fromEntries(all.data.map((cve) => [cve.cve_id, cve.description])));
      counts.push(body.total);
    }
    return counts;
  };

  expect(await poll()).toEqual([30, 30]);
  await install(await publish(2, { "CVE-2024-1001": "late" }));
  expect(await poll()).toEqual([1, 1]);

  await publish(3, { "CVE-2024-1002": "never carried over" });
  await install(await publish(4, { "CVE-2024-2000": "new" }, "CVE-2024-1003"));
  expect(await poll()).toEqual([3, 3]);

  await store.waitForServer(dataDir, await store.rollBack(dataDir));
  expect(await poll()).toEqual([3, 3]);

  await server.stop("SIGKILL");
  server = await serve(dataDir);
  expect(await poll()).toEqual([0, 0]);

  await install(await publish(5, { "CVE-2024-1004": "served while nobody polled" }));
  await server.stop();
  await install(await publish(6, { "CVE-2024-1005": "imported and never served" }));
  await install(await publish(7, { "CVE-2024-1006": "imported while stopped" }));
  server = await serve(dataDir);
  expect(await poll()).toEqual([6, 6]);
  expect(await poll()).toEqual([0, 0]);
});
