import { Buffer } from "node:buffer";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startAppliance } from "../../src/appliance/mod.ts";
import * as store from "../../src/store/mod.ts";
import { createKey } from "../../src/access/mod.ts";
import { start, tempDir } from "../support/program.ts";
import { builderKey, makeSnapshot } from "../support/snapshots.ts";

export function importFile(dataDir: string, file: string, options: object = {}) {
  return store.importSnapshot(dataDir, file, { via: "command", ...options });
}

/** A data directory that trusts the builder's key, with these sequences imported in turn. */
export async function dataDirWith(...sequences: number[]): Promise<string> {
  const dataDir = join(tempDir(), "data");
  await store.prepareDataDir(dataDir);
  await store.trustKey(dataDir, builderKey.publicKey);
  for (const sequence of sequences) await importFile(dataDir, (await makeSnapshot(sequence)).file);
  return dataDir;
}

/** An appliance in the test's own process. */
export async function startInProcess(dataDir: string, options: Partial<store.ApplianceOptions> = {}) {
  const logs: string[] = [];
  const appliance = await startAppliance(dataDir, {
    watch: [],
    watchIntervalMs: 10,
    log: (level, message) => logs.push(`${level}: ${message}`),
    runJob: store.runJob,
    ...options,
  });
  onTestFinished(() => appliance.close());
  return { appliance, logs, says: () => said(appliance.current()) };
}

/** The description of the first CVE, which tells the test snapshots apart. */
export function said(served: store.Served | undefined): string | undefined {
  const record = served?.dataset.cves?.get("CVE-2024-1000", { tier: "pro", changes: served.changes });
  return record && JSON.parse(Buffer.from(record).toString()).description;
}

/** What a server that starts now serves. */
export async function nextStartSays(dataDir: string): Promise<string | undefined> {
  const { appliance, says } = await startInProcess(dataDir);
  const text = says();
  await appliance.close();
  return text;
}

export async function keptSequences(dataDir: string): Promise<number[]> {
  return (await store.listSnapshots(dataDir)).map(({ sequence }) => sequence);
}

export function installedFolders(dataDir: string): string[] {
  return readdirSync(join(dataDir, "installed")).sort();
}

export function installedFile(dataDir: string, sequence: number, name: string): string {
  return join(
    dataDir,
    "installed",
    installedFolders(dataDir).find((folder) => folder.startsWith(`${sequence}-`))!,
    name,
  );
}

export function auditLog(dataDir: string) {
  return readFileSync(join(dataDir, "audit.log"), "utf8").trimEnd().split("\n").map((line) => JSON.parse(line));
}

/** The real program serving `dataDir`, and a client with a key that has no limits. */
export async function serve(dataDir: string, ...flags: string[]) {
  const { key } = await createKey(dataDir, { plan: "pro", rate: "unlimited" });
  const server = await start(["serve", "--data", dataDir, "--listen", "127.0.0.1:0", ...flags]);
  onTestFinished(async () => void await server.stop("SIGKILL"));
  const get = async (path: string) => {
    const response = await fetch(`${server.url}/api/v1${path}`, { headers: { authorization: `Bearer ${key}` } });
    return { status: response.status, id: response.headers.get("x-snapshot-id"), body: await response.json() };
  };
  return { ...server, get };
}
