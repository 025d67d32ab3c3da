/** Builds that are spread over worker processes. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { Payload } from "../../src/snapshot/mod.ts";
import { cnaRecord, osvPackage, osvRecord } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";
import { commandLine, launch, run, tempDir } from "../support/program.ts";

const STARTER = fileURLToPath(new URL("../../snapshots", import.meta.url));
/** More CVEs lie between these than one job takes. */
const [EARLY, LATE] = ["CVE-2001-1000", "CVE-2030-1000"];
const filler = nvdFeed(Array.from({ length: 9000 }, (_, at) => nvdCve(`CVE-2010-${10_000 + at}`)));

let keys: string;
beforeAll(async () => void await run(["snapshot", "keygen", "--out", keys = tempDir()]));

function build(jobs: number, ...inputs: string[]) {
  const out = tempDir();
  const flags = ["--key", join(keys, "signing.key"), "--out", out, "--sequence", "1", "--jobs", `${jobs}`, "--json"];
  return { out, ...launch(commandLine(["snapshot", "build", ...inputs, ...flags])) };
}

async function workersOf(pid: number): Promise<number[]> {
  const children = () =>
    readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g)?.map(Number) ?? []
    );
  await expect.poll(children, { interval: 5 }).toHaveLength(2);
  return children();
}

function isRunning(pid: number) {
  return existsSync(`/proc/${pid}`) && !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
}

test("any number of processes gives the same payload and the same report", async () => {
  const inputs = [STARTER, "--sources", join(STARTER, "ip/sources.toml"), writeFiles({ filler, "notes.txt": "Milk" })];
  const outcomes = [];
  for (const jobs of [1, 3]) {
    const { manifest: { payloads, content_digest }, file: _, ...report } = JSON.parse(
      (await build(jobs, ...inputs).finished).stdout,
    );
    outcomes.push({ payloads, content_digest, ...report });
  }
  expect(outcomes[0]).toMatchObject({ cves: 9047, warnings: [expect.stringContaining("notes.txt")] });
  expect(outcomes[1]).toEqual(outcomes[0]);
});

test("what is learnt from CVEs in different jobs is judged together", async () => {
  const fixed = (name: string) => cpeMatch(name, { versionEndExcluding: "2.0" });
  const cna = (id: string, name: string) =>
    cnaRecord(id, name, [{ version: "0", lessThan: "2.0", versionType: "custom" }]);
  const { report, payloadFile } = await buildDataset({
    filler,
    nvd: nvdFeed([
      nvdCve(EARLY, { matches: [fixed("acme:widget")] }),
      nvdCve(LATE, { matches: [fixed("acme:gadget")] }),
      nvdCve("CVE-2001-2000", { matches: [fixed("bolt:nut")] }),
      nvdCve("CVE-2030-2000", { vulnStatus: "Rejected" }),
    ]),
    a: cna(EARLY, "Acme:Things"),
    b: cna(LATE, "Acme:Things"),
    c: cna("CVE-2001-2000", "Bolt:Fastener"),
    d: osvRecord("GHSA-aaaa", [osvPackage("npm", "a", "introduced 0")], { aliases: [EARLY, "CVE-2030-2000"] }),
    "vendors.csv": "vendor,website\nbolt,https://bolt.example/\nnobody,https://nobody.example/\n",
  });
  using payload = new Payload(payloadFile);
  // Each of Acme's two CPE names agrees with its CNA's name in only half of the CVEs.
  expect(Array.from(payload.rows("naming"), ([key]) => key).filter((key) => key.startsWith("same|")))
    .toEqual(["same|maker|bolt|fastener", "same|maker|bolt|nut"]);
  expect(JSON.parse(new Map(payload.rows("affected")).get("npm|a|GHSA-aaaa")!)).toMatchObject([{ cves: [EARLY] }]);
  expect(report.warnings).toEqual([expect.stringContaining('"nobody"')]);
});

test("of two damaged files the first is named, and nothing is left behind", async () => {
  const text = JSON.stringify(filler);
  const { out, finished } = build(2, writeFiles({ "a.json": text.slice(0, -30), "b.json": "<html></html>" }));
  const { status, stderr } = await finished;
  expect([status, stderr.trim().split("\n").at(-1)]).toEqual([1, expect.stringMatching(/a\.json": it is truncated/)]);
  expect(readdirSync(out)).toEqual([]);
});

test("a worker that is killed fails the build, which never signs a part of the data", async () => {
  const { out, child, finished } = build(2, writeFiles({ filler }));
  process.kill((await workersOf(child.pid!))[0]!, "SIGKILL");
  expect(await finished).toMatchObject({ status: 1, stderr: expect.stringContaining("a worker process ended") });
  expect(readdirSync(out)).toEqual([]);
});

test.each(["SIGTERM", "SIGKILL"] as const)("no worker outlives a build that gets %s", async (signal) => {
  const { out, child, stop } = build(2, writeFiles({ filler }));
  const workers = await workersOf(child.pid!);
  await stop(signal);
  await expect.poll(() => workers.filter(isRunning)).toEqual([]);
  expect(readdirSync(out).filter((name) => signal === "SIGTERM" || !name.startsWith("."))).toEqual([]);
});

test.each(["0", "65", "many"])("--jobs %s is refused", async (jobs) => {
  expect(await build(jobs as never, STARTER).finished).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--jobs"),
  });
});
