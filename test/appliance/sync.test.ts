import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startAppliance } from "../../src/appliance/mod.ts";
import { startSync } from "../../src/appliance/sync.ts";
import { generateKeyPair } from "../../src/snapshot/mod.ts";
import { importSnapshot, prepareDataDir, rollBack, runJob, trustKey } from "../../src/store/mod.ts";
import { publish } from "../../src/store/publish.ts";
import { nextStep, parseIndex } from "../../src/store/sync_index.ts";
import { tempDir } from "../support/program.ts";
import { folderServer, KEY, release } from "../support/releases.ts";
import { sendFile } from "../support/web.ts";

const [FULL_2, FULL_3] = ["main-2.snapshot.zip", "main-3.snapshot.zip"];
const [DELTA_2, DELTA_3] = ["main-2.from-1.delta.zip", "main-3.from-2.delta.zip"];

let one, two, three;
beforeAll(async () => {
  vi.stubEnv("no_proxy", "*");
  one = await release(1);
  two = await release(2, { base: one });
  three = await release(3, { base: two });
});

const until = (read) => expect.poll(read, { interval: 10 });

async function site({ published, installed = [] }) {
  const [dir, dataDir] = [tempDir(), tempDir()];
  await publish(published, { dir });
  await prepareDataDir(dataDir);
  await trustKey(dataDir, KEY.publicKey);
  for (const file of installed) await importSnapshot(dataDir, file, { via: "command" });
  const server = await folderServer(dir);
  const appliance = await startAppliance(dataDir, { watch: [], log: () => {}, runJob });
  let stop = async () => {};
  onTestFinished(() => stop().then(() => appliance.close()));
  return {
    ...server,
    dir,
    dataDir,
    start(options = {}) {
      const defaults = { dataDir, url: new URL(server.feed), intervalMs: 10, maxBytes: 1e8, log: () => {} };
      return stop = startSync(appliance, { ...defaults, ...options });
    },
    live: () => appliance.current()?.manifest.sequence,
    warning: async () => (await appliance.status()).warnings.find((text) => text.startsWith("Sync")) ?? "",
    editIndex(edit) {
      const index = JSON.parse(readFileSync(join(dir, "index.json"), "utf8"));
      edit(index.files, index);
      writeFileSync(join(dir, "index.json"), JSON.stringify(index));
    },
    async morePolls() {
      const now = server.polls();
      await until(server.polls).toBeGreaterThan(now + 4);
    },
  };
}

test.each([
  ["a new appliance takes only the newest full file", () => [], [FULL_3]],
  ["a chain of deltas is taken in order", () => [one.full], [DELTA_2, DELTA_3]],
  ["an appliance that is current takes nothing", () => [three.full], []],
])("%s", async (_, installed, expected) => {
  const s = await site({ published: [one.full, two.full, two.delta, three.full, three.delta], installed: installed() });
  s.start();
  await until(s.live).toBe(3);
  await s.morePolls();
  expect([s.downloads(), await s.warning()]).toEqual([expected, ""]);
});

test("a gap in the chain means the full file, and a later delta follows by itself", async () => {
  const s = await site({ published: [two.full, three.delta], installed: [one.full] });
  s.start();
  await until(s.live).toBe(3);
  expect(s.downloads()).toEqual([FULL_2, DELTA_3]);
});

test.each([
  ["refused", async () => (await release(2, { base: one, key: generateKeyPair() })).delta, () => {}],
  ["missing", () => two.delta, (dir) => rmSync(join(dir, DELTA_2))],
  ["not what the index says", () => two.delta, (dir) => writeFileSync(join(dir, DELTA_2), "<html>")],
])("a delta that is %s gives way to the full file", async (_, delta, spoil) => {
  const s = await site({ published: [two.full, await delta()], installed: [one.full] });
  spoil(s.dir);
  s.start();
  await until(s.live).toBe(2);
  await s.morePolls();
  expect([s.downloads(), await s.warning()]).toEqual([[DELTA_2, FULL_2], ""]);
});

test("a refused file blocks no older one, and is downloaded again only once its key is trusted", async () => {
  const stranger = generateKeyPair();
  const s = await site({ published: [two.full, (await release(3, { key: stranger })).full] });
  s.start();
  await until(s.warning).toMatch(/Cannot use "main-3.snapshot.zip": it is signed by key \w+, which is not trusted/);
  await s.morePolls();
  expect([s.live(), s.downloads()]).toEqual([2, [FULL_3, FULL_2]]);
  await trustKey(s.dataDir, stranger.publicKey);
  await until(s.live).toBe(3);
  await until(s.warning).toBe("");
});

test("a damaged copy on the server is asked for only conditionally, and taken once it is mended", async () => {
  const s = await site({ published: [two.full] });
  writeFileSync(join(s.dir, FULL_2), readFileSync(two.full).fill(0, 500, 501));
  s.start();
  await until(() => s.downloads().length).toBeGreaterThan(2);
  expect(await s.warning()).toContain("it is not the file that index.json lists");
  const conditions = s.seen.filter(({ url }) => url.endsWith(FULL_2)).map(({ headers }) => headers["if-none-match"]);
  expect(conditions.filter((etag) => !etag).length).toBe(1);
  await publish([two.full], { dir: s.dir });
  await until(s.live).toBe(2);
});

test("a rollback is not undone, and the next snapshot comes as a full file", async () => {
  const s = await site({ published: [one.full, two.full, two.delta], installed: [one.full, two.full] });
  await rollBack(s.dataDir);
  await until(s.live).toBe(1);
  s.start();
  await s.morePolls();
  expect([s.live(), s.downloads()]).toEqual([1, []]);
  await publish([three.full, three.delta], { dir: s.dir });
  await until(s.live).toBe(3);
  expect(s.downloads()).toEqual([FULL_3]);
});

test.each([
  ["the live snapshot", () => [two.full], 2],
  ["one that was rolled back", () => [one.full, two.full], 1],
])("an index that calls %s a new one changes nothing, and costs one download", async (_, installed, live) => {
  const s = await site({ published: [two.full], installed: installed() });
  if (live === 1) await rollBack(s.dataDir);
  s.editIndex(([entry]) => entry.sequence = 9);
  s.start();
  await until(s.warning).toContain(`Cannot use "${FULL_2}"`);
  await s.morePolls();
  expect(s.downloads()).toEqual([FULL_2]);
  await until(s.live).toBe(live);
});

test("entries that lead out of the folder or are too large are never asked for, and block nothing", async () => {
  const s = await site({ published: [one.full] });
  const names = [
    "../up.zip",
    "/root.zip",
    `${s.url}/far.zip`,
    `//${s.host}/x`,
    "a/b",
    "a%2fb",
    "..",
    "a?b",
    "a\\b",
    "",
  ];
  s.editIndex((files) =>
    files.push(
      ...names.map((file) => ({ ...files[0], sequence: 5, file })),
      { ...files[0], sequence: 6, file: "huge.zip", size: 1e12 },
      null,
    )
  );
  s.start();
  await until(s.warning).toMatch(/huge.zip.*over the limit/);
  expect([s.live(), s.downloads()]).toEqual([1, ["main-1.snapshot.zip"]]);
});

test("a file that would fill the disk is not started, and one longer than listed is cut off", async () => {
  const s = await site({ published: [two.full, three.full] });
  s.editIndex((files) => files[1].size = 1e15);
  s.faults[FULL_2] = (_, response) => response.write(Buffer.alloc(1e6));
  s.start({ maxBytes: Infinity, intervalMs: 60_000 });
  await until(s.warning).toMatch(/main-3.* of disk.*1 more/);
  expect([s.downloads(), readdirSync(join(s.dataDir, "sync"))]).toEqual([[FULL_2], []]);
});

test("a download that a restart interrupts is continued, and leaves nothing behind", async () => {
  const s = await site({ published: [two.full] });
  s.faults[FULL_2] = (request, response, content) => sendFile(request, response, content, { stallAt: 700 });
  const stop = s.start();
  await until(() => readFileSync(join(s.dataDir, "sync", FULL_2)).length).toBe(700);
  await stop();
  delete s.faults[FULL_2];
  s.start();
  await until(s.live).toBe(2);
  expect(s.seen.findLast(({ url }) => url.endsWith(FULL_2)).headers.range).toBe("bytes=700-");
  await until(() => readdirSync(join(s.dataDir, "sync"))).toEqual([]);
});

test.each([
  ["an error", (_, response) => response.writeHead(500).end(), "answered 500"],
  ["silence", () => {}, "sent nothing for"],
  ["a web page", (_, response) => response.end("<html>Log in</html>"), "is not one that"],
  ["a newer format", (_, response) => response.end('{"format":2}'), "needs a newer Redoubt"],
  ["an endless index", (_, response) => response.write(Buffer.alloc(5e6)), "more than the limit"],
  ["an empty index", (_, response) => response.end('{"format":1,"files":[]}'), "lists no snapshot"],
])("%s shows in status, without credentials, until the folder works again", async (_, fault, words) => {
  const s = await site({ published: [one.full], installed: [one.full] });
  s.faults["index.json"] = fault;
  s.start({ url: new URL(`http://me:secret@${s.host}/feed/index.json?token=secret`), stallMs: 300 });
  await until(s.warning).toContain(words);
  expect(await s.warning()).not.toContain("secret");
  expect(s.seen[0]).toMatchObject({
    url: "/feed/index.json?token=secret",
    headers: { authorization: `Basic ${btoa("me:secret")}` },
  });
  delete s.faults["index.json"];
  await until(s.warning).toBe("");
});

test.each([
  ["another dataset", async () => (await release(5, { name: "lab" })).full, 'holds the dataset "lab"'],
  ["a delta with no base", () => three.delta, "only as a delta"],
  [
    "a reused sequence",
    async () => (await release(1, { files: { "tor/torbulkexitlist": "45.1.2.3\n" } })).full,
    "other",
  ],
])("a folder with only %s says so in status", async (_, file, words) => {
  const s = await site({ published: [await file()], installed: [one.full] });
  s.start();
  await until(s.warning).toContain(words);
  expect(s.downloads()).toEqual([]);
});

test("following the steps always ends at the highest sequence that can be reached", () => {
  const entry = fc.tuple(fc.integer({ min: 1, max: 8 }), fc.nat(8)).map(([sequence, back]) => ({
    sequence,
    content_digest: `${sequence}`,
    base: back > 0 && back < sequence ? { content_digest: `${sequence - back}` } : undefined,
  }));
  fc.assert(
    fc.property(fc.array(entry), fc.nat(4), (entries, start) => {
      const reachable = new Set([start]);
      for (const { sequence, base } of entries.toSorted((a, b) => a.sequence - b.sequence)) {
        if (sequence > start && (!base || reachable.has(Number(base.content_digest)))) reachable.add(sequence);
      }
      let live = start;
      for (let step; (step = nextStep(entries.filter(({ sequence }) => sequence > live), `${live}`));) {
        expect([undefined, `${live}`]).toContain(step.base?.content_digest);
        live = step.sequence;
      }
      expect(live).toBe(Math.max(...reachable));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("no list of files crashes the index's reader", () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ maxDepth: 2 })), (files) => {
      expect(parseIndex(JSON.stringify({ format: 1, files }))).toEqual({ entries: [], unreadable: files.length });
    }),
    { seed: 1 },
  );
});
