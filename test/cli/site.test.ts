/** A site's first weeks, through the program. The server is killed at each step, and must lose nothing. */
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { redoubt } from "../contract/site.ts";
import { asFiles, cve, osvPackage, osvRecord } from "../support/advisories.ts";
import { kevCatalogue, writeFiles } from "../support/fixtures.ts";
import { run, start, tempDir } from "../support/program.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const advisory = (flaw, ecosystem, name, fix) =>
  osvRecord(`GHSA-${flaw}`, [osvPackage(ecosystem, name, `introduced 0, fixed ${fix}`)], { aliases: [cve(flaw)] });
const [OLD, NEW, OTHER] = [
  advisory(1, "npm", "pad", "1.0.0"),
  advisory(2, "npm", "pad", "2.0.0"),
  advisory(3, "PyPI", "x", "1"),
];

/** A receiver of events that refuses them until it is told not to. */
async function receiver() {
  const state = { isUp: false, sequences: new Set() };
  const server = createServer(async (request, response) => {
    const event = await json(request).catch(() => undefined);
    if (state.isUp && event) state.sequences.add(event.sequence);
    response.writeHead(state.isUp ? 204 : 503).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { state, url: `http://127.0.0.1:${server.address().port}/hook` };
}

test("upload, a new flaw, a decision, an upgrade, a snapshot that lacks the source, and a rollback", async () => {
  const home = tempDir();
  const data = ["--data", join(home, "data")];
  await redoubt(["snapshot", "keygen", "--out", home]);
  const { key } = JSON.parse(await redoubt(["init", "--trust", join(home, "signing.pub"), ...data, "--json"]));
  let sequence = 0;
  async function importSnapshot(records) {
    const file = join(home, `${++sequence}.zip`);
    const sources = writeFiles({ ...asFiles(records), "kev.json": kevCatalogue([cve(2)]) });
    await redoubt([
      "snapshot",
      "build",
      sources,
      "--key",
      join(home, "signing.key"),
      "--sequence",
      `${sequence}`,
      "--out",
      file,
    ]);
    return await redoubt(["snapshot", "import", file, "--allow-shrink", ...data]);
  }
  const hook = await receiver();
  const serve = () => start(["serve", ...data, "--listen", "127.0.0.1:0", "--notify", hook.url]);
  const ask = async (path, init = {}) =>
    await (await fetch(`${server.url}/api/v1${path}`, { ...init, headers: { authorization: `Bearer ${key}` } })).json();
  const remote = (args, input?) => redoubt([...args, "--server", server.url], { input, env: { REDOUBT_API_KEY: key } });
  const pad = (version) => `vendor,product,version\nnpm,pad,${version}\n`;
  /** The findings, which must be the same after the server is killed and started again. */
  async function findingsAfterKill() {
    const before = (await ask("/findings?state=all")).data;
    await server.stop("SIGKILL");
    server = await serve();
    expect((await ask("/findings?state=all")).data).toEqual(before);
    return before.map((row) => `${row.system} ${row.closed_because ?? row.state}${row.unverified ? "?" : ""}`).sort();
  }

  await importSnapshot([OLD, OTHER]);
  let server = await serve();
  await remote(["scan", "-", "--system", "web", "--tag", MARKUP], pad("1.5.0"));
  await redoubt(["systems", "import", "-", ...data], {
    input: "host,vendor,product,version\ndb,npm,pad,1.5.0\nnew,npm,pad,2.0.0\n",
  });
  expect(await findingsAfterKill()).toEqual([]);

  expect(await importSnapshot([OLD, NEW, OTHER])).toMatch(
    /2 findings opened[^]*CVE-2024-0002 +new here .*KEV +db, web/,
  );
  expect(await findingsAfterKill()).toEqual(["db open", "web open"]);
  expect((await ask("/events?type=flaw.new")).data).toMatchObject([{ id: cve(2), systems: 2 }]);
  const { snapshot, systems } = await ask("/status");
  expect(systems.judged_with).toBe(snapshot.id);

  await remote([
    "decision",
    "add",
    "GHSA-2",
    "--package",
    "pad",
    "--system",
    "db",
    "--status",
    "not_affected",
    "--reason",
    MARKUP,
  ]);
  expect(await findingsAfterKill()).toEqual(["db triaged", "web open"]);
  const report = await remote(["report"]);
  expect([report.includes(cve(2)), report.includes(MARKUP), report.split("&lt;img").length]).toEqual([true, false, 3]);

  await ask("/systems/web", { method: "PUT", body: pad("2.0.0") });
  expect(await findingsAfterKill()).toEqual(["db triaged", "web upgraded"]);

  expect(await importSnapshot([OTHER])).toContain("can neither confirm nor clear 1 finding");
  expect(await findingsAfterKill()).toEqual(["db triaged?", "web upgraded"]);

  await server.stop("SIGKILL");
  await redoubt(["snapshot", "rollback", ...data]);
  hook.state.isUp = true;
  server = await serve();
  expect(await findingsAfterKill()).toEqual(["db triaged", "web upgraded"]);
  const sequences = (await ask("/events")).data.map((event) => event.sequence);
  expect(sequences).toEqual(sequences.map((_, at) => at + 1));
  await expect.poll(() => [...hook.state.sequences]).toEqual(sequences);

  const list = ["findings", "--state", "all", "--format", "csv"];
  const csv = await remote(list);
  await redoubt(["backup", join(home, "site.backup"), ...data]);
  await server.stop();
  const restored = ["--data", join(home, "restored")];
  await redoubt(["restore", join(home, "site.backup"), ...restored]);
  expect(await redoubt([...list, ...restored])).toBe(csv);
  expect(readFileSync(join(restored[1], "audit.log"), "utf8").match(/system_uploaded|decision_made/g)).toHaveLength(5);
}, 180_000);

test.each([
  [["scan", "-", "--tag", "a"], "Give --system too"],
  [["findings", "--state", "new"], '--state must be one of open, triaged, closed, all, not "new"'],
  [["findings", "--system", "nobody"], 'There is no system "nobody"'],
  [["decision", "add", "x", "--package", "y", "--status", "accepted", "--reason", "z"], "--expires is required"],
  [["systems", "import", "-"], "it has no host column"],
])("%j fails with its cause", async (args, cause) => {
  const input = "vendor,product,version\nnpm,pad,1.0.0\n";
  expect(await run([...args, "--data", tempDir()], { input })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(cause),
  });
});
