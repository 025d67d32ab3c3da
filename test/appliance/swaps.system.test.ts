import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { waitForServer } from "../../src/store/mod.ts";
import { dataDirWith, importFile, installedFolders, serve } from "../store/support.ts";
import { cvesSaying, makeSnapshot } from "../support/snapshots.ts";

const SWAPS = 50;

function openFiles(pid: number): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      const target = readlinkSync(`/proc/${pid}/fd/${fd}`);
      // The load's own connections come and go.
      return target.startsWith("socket:") ? [] : [target];
    } catch {
      return [];
    }
  });
}

function residentMiB(pid: number): number {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024;
}

test("50 swaps under load fail no request, mix no response, and leave files, memory and disk level", async () => {
  const dataDir = await dataDirWith();
  const swapTo = async (sequence: number) => {
    const { file } = await makeSnapshot(sequence, { cves: cvesSaying(`v${sequence}`, 100) });
    await waitForServer(dataDir, await importFile(dataDir, file));
  };
  await swapTo(1);
  const server = await serve(dataDir);

  const [seen, faults] = [new Set<number>(), [] as string[]];
  let done = false;
  const client = async (path: string) => {
    for (let last = 0; !done; await sleep(30)) {
      const { status, id, body } = await server.get(path);
      const sequence = Number(id?.split("-")[1]);
      const texts = new Set((body.data ?? [body]).map(({ description }) => description));
      if (status !== 200 || [...texts].join() !== `v${sequence}` || sequence < last) {
        faults.push(`${status} ${id} ${[...texts]}`);
      }
      seen.add(last = sequence);
    }
  };
  const paths = ["/cve/CVE-2024-1007", "/cve?severity=HIGH&limit=40", "/cve?severity=HIGH&page=4"];
  const load = Promise.all(paths.map((path) => client(path).catch((error) => faults.push(String(error)))));

  let early = { files: 0, memory: 0, all: 0 };
  for (let swap = 1; swap <= SWAPS; swap++) {
    await swapTo(swap + 1);
    expect((await server.get("/cve/CVE-2024-1000")).body.description).toBe(`v${swap + 1}`);
    if (swap !== 15) continue;
    const all = readdirSync(`/proc/${server.pid}/fd`).length;
    early = { files: openFiles(server.pid).length, memory: residentMiB(server.pid), all };
  }
  done = true;
  await load;

  expect(faults).toEqual([]);
  expect(seen.size).toBeGreaterThan(SWAPS / 2);
  expect(installedFolders(dataDir)).toHaveLength(3);
  await expect.poll(() => openFiles(server.pid).length).toBeLessThanOrEqual(early.files);
  // Pipes to a child process are sockets too.
  expect(readdirSync(`/proc/${server.pid}/fd`).length).toBeLessThan(early.all + 10);
  expect(openFiles(server.pid).filter((file) => /installed.*deleted/.test(file))).toEqual([]);
  expect(residentMiB(server.pid)).toBeLessThan(early.memory + 60);
}, 400_000);
