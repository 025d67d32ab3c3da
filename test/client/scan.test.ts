import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { run, tempDir } from "../support/program.ts";

const ONE = "vendor,product,version\nnpm,a,1.0.0";
const env = { REDOUBT_API_KEY: "test-key" };

/** Finds one flaw in the last component of each batch. `reply` may answer in its place, as [status, body, headers]. */
async function standIn(reply = (_body, _count) => undefined) {
  const requests = [];
  const server = createServer(async (request, response) => {
    // The command also asks for the site's decisions, which this key may not read.
    if (request.method === "GET") return response.writeHead(403).end('{"code":"role_required","message":"No role."}');
    const body = await json(request);
    requests.push({ url: request.url, authorization: request.headers.authorization, ...body });
    const [status, answer = answerFor(body, requests.length), headers] = reply(body, requests.length) ?? [200];
    response.writeHead(status, { "x-snapshot-id": "main-1", ...headers }).end(JSON.stringify(answer));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

function answerFor({ components }, count) {
  const finding = {
    slug: components.at(-1).product,
    version: "1.0.0",
    cve_id: "CVE-2024-0001",
    cvss: 9.8,
    severity: "CRITICAL",
    patched_in: "",
    epss: count / 10,
    cisa_kev: false,
    has_exploit: false,
    matched_by: { source: "osv", name: "a", range: "*" },
  };
  return {
    matched_cves: 1,
    checked: components.length,
    results: [finding],
    advisories: [],
    unchecked: [],
    undecided: [{ slug: finding.slug, version: "1.0.0", ids: ["CVE-2024-0002"], cisa_kev: false }],
    upgrades: [],
    warnings: [],
  };
}

const listOf = (length) =>
  JSON.stringify(Array.from({ length }, (_, i) => ({ vendor: "npm", product: `p${i}`, version: "1.0.0" })));

test("a long inventory goes in batches under one fingerprint, and comes back as one ordered answer", async () => {
  const { url, requests } = await standIn();
  const { status, stdout } = await run(["scan", "-", "--server", url, "--json"], { input: listOf(20_001), env });
  expect(status).toBe(0);
  expect(requests.map((each) => each.components.length)).toEqual([20_000, 1]);
  expect(requests[1].fingerprint).toBe(requests[0].fingerprint);
  expect(JSON.parse(stdout)).toMatchObject({
    checked: 20_001,
    matched_cves: 2,
    undecided: [{ slug: "p19999" }, { slug: "p20000" }],
    results: [{ slug: "p20000" }, { slug: "p19999" }],
  });
});

test.each([[413, "<html>"], [422, { detail: "Too many.", code: "too_many_findings" }]])(
  "a batch that is refused with %i is halved",
  async (status, body) => {
    const { url } = await standIn(({ components }) => components.length > 2 ? [status, body] : undefined);
    const { stdout } = await run(["scan", "-", "--server", url, "--json"], { input: listOf(5), env });
    expect(JSON.parse(stdout).checked).toBe(5);
  },
);

test("a 429 is tried again, with the key from a file, and stale data is said", async () => {
  const { url, requests } = await standIn((_, count) =>
    count === 1 ? [429, {}, { "retry-after": "0" }] : [200, undefined, { "x-snapshot-stale": "true" }]
  );
  const keyFile = join(tempDir(), "key");
  writeFileSync(keyFile, "from-file\n");
  const args = ["scan", "-", "--server", `${url}/api/v1/`, "--api-key-file", keyFile, "--fail-on", "stale"];
  const { status, stdout, stderr } = await run(args, { input: ONE, env: { ...env, REDOUBT_DATA: "unused" } });
  expect(requests).toMatchObject(Array(2).fill({ url: "/api/v1/scan", authorization: "Bearer from-file" }));
  expect(stdout).toContain("STALE");
  expect(stderr).toContain("--fail-on was met: the data is stale.");
  expect(status).toBe(2);
});

test("a change of snapshot between batches is said", async () => {
  const { url } = await standIn(({ components }, count) =>
    components.length > 1 ? [413, ""] : [200, undefined, { "x-snapshot-id": `main-${count}` }]
  );
  expect((await run(["scan", "-", "--server", url], { input: listOf(2), env })).stderr).toContain("changed snapshots");
});

test.each([
  [[403, { detail: "No free slot.", code: "no_slot" }], "it answered 403: No free slot."],
  [[200, "<html>Welcome</html>"], "it answered 200, with no scan result"],
])("the answer %j is a failure, not a clean report", async (answer, cause) => {
  const { url } = await standIn(() => answer);
  expect(await run(["scan", "-", "--server", url, "--fail-on", "any"], { input: ONE, env }))
    .toEqual({ status: 1, stdout: "", stderr: expect.stringContaining(cause) });
});

test.each([
  [["-"], ONE, "give one of --data DIR and --server URL"],
  [["-", "--data", "d", "--server", "s"], ONE, "give one of --data DIR and --server URL"],
  [["-", "--server", "ftp://127.0.0.1"], ONE, "is not a URL"],
  [["-", "--data", "d", "--fail-on", "severe"], ONE, "Give one or more of critical"],
  [["-", "--data", "d", "--json", "--format", "csv"], ONE, "disagree"],
  [["-", "--data", "d"], "product,version\n", "Cannot scan standard input: It lists no components."],
  [["missing.json", "--data", "d"], "", 'Cannot scan "missing.json": There is no such file.'],
])("scan %j fails with its cause", async (args, input, cause) => {
  expect(await run(["scan", ...args], { input, cwd: tempDir() })).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});

test("no request is sent without a key", async () => {
  const { url, requests } = await standIn();
  expect((await run(["scan", "-", "--server", url], { input: ONE })).stderr).toContain("REDOUBT_API_KEY");
  expect(requests).toEqual([]);
});
