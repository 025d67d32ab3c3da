/** Collecting from an image, beside syft and trivy, and how the time grows with the number of files. */
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { compareWithSyft, imageLayers, PEERS_OFFLINE, saveImage } from "./image.ts";
import { type CommandLine, type Finished, median, middle, run } from "./processes.ts";
import { compare, heading, single } from "./results.ts";

const ROUNDS = 3;
const FILES_IN_A_PACKAGE = 20;

export async function measureCollect(redoubt: CommandLine, dir: string): Promise<void> {
  const layers = imageLayers(dir);
  writeEmptyJavaIndex(dir);
  for (const gzip of [false, true]) {
    const image = join(dir, "image.tar");
    saveImage(image, layers, { gzip });
    heading(`An image of ${Math.round(statSync(image).size / 1e6)} MB, with ${gzip ? "gzip" : "plain"} layers`);
    await measureImage(redoubt, image, dir);
  }
  heading("Ten times the files");
  const [small, large] = [await timeFolder(redoubt, dir, 500), await timeFolder(redoubt, dir, 5000)];
  compare("a folder of 100,000 files, beside 10,000", { ours: large, baseline: small, unit: "s", atMost: 10 });
}

async function measureImage(redoubt: CommandLine, image: string, dir: string): Promise<void> {
  const trivyFlags = ["--offline-scan", "--skip-db-update", "--skip-java-db-update", "--cache-backend", "memory"];
  const commands = {
    ours: [...redoubt, "collect", image],
    syft: ["syft", "scan", `docker-archive:${image}`, "-q", "-o", "cyclonedx-json"],
    trivy: ["trivy", "image", "--input", image, "-q", "--format", "cyclonedx", "--cache-dir", dir, ...trivyFlags],
  };
  const runs: Record<keyof typeof commands, Finished[]> = { ours: [], syft: [], trivy: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of ["ours", "syft", "trivy"] as const) {
      runs[name].push(await run(commands[name], { env: PEERS_OFFLINE }));
    }
  }
  const pair = (peer: "syft" | "trivy", figure: "seconds" | "peakMib"): { ours: number; baseline: number } => ({
    ours: middle(runs.ours.map((each) => each[figure])),
    baseline: middle(runs[peer].map((each) => each[figure])),
  });
  compare("time, beside syft", { ...pair("syft", "seconds"), unit: "s", atMost: 0.5 });
  compare("time, beside trivy", { ...pair("trivy", "seconds"), unit: "s", atMost: 1 });
  compare("peak memory, beside syft", { ...pair("syft", "peakMib"), unit: "MiB", atMost: 1 });
  const { total, missed } = compareWithSyft(runs.ours[0]!.stdout, runs.syft[0]!.stdout);
  single(`found, of syft's ${total} packages`, { value: 100 - 100 * missed.length / total, unit: "%", atLeast: 99 });
}

/** trivy reads no jar without its index of Maven Central, which it would download. An empty one only saves it time. */
function writeEmptyJavaIndex(cache: string): void {
  const home = join(cache, "java-db");
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, "metadata.json"), JSON.stringify({ Version: 1, NextUpdate: "2100-01-01T00:00:00Z" }));
  const database = new Database(join(home, "trivy-java.db"));
  database.exec(`CREATE TABLE artifacts (id INTEGER PRIMARY KEY, group_id TEXT, artifact_id TEXT);
    CREATE TABLE indices (artifact_id INTEGER, version TEXT, sha1 BLOB, archive_type TEXT)`);
  database.close();
}

async function timeFolder(redoubt: CommandLine, dir: string, packages: number): Promise<number> {
  const root = join(dir, `packages-${packages}`);
  for (let index = 0; index < packages; index++) {
    const home = join(root, "node_modules", `p${index}`);
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, "package.json"), JSON.stringify({ name: `p${index}`, version: "1.0.0" }));
    for (let file = 1; file < FILES_IN_A_PACKAGE; file++) writeFileSync(join(home, `${file}.js`), "");
  }
  return await median(ROUNDS, async () => (await run([...redoubt, "collect", root])).seconds);
}
