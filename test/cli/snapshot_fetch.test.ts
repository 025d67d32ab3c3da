// Every run that can download is given a catalogue of loopback URLs: the built-in one names public servers.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readManifest, writeKeyPair } from "../../src/snapshot/mod.ts";
import { epssFile, kevCatalogue, nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";
import { commandLine, launch, run, tempDir } from "../support/program.ts";
import { KEY } from "../support/releases.ts";
import { sendFile, webServer } from "../support/web.ts";

const NVD = gzipSync(JSON.stringify(nvdFeed([nvdCve("CVE-2024-0001"), nvdCve("CVE-2024-0002")])));
const KEV = JSON.stringify(kevCatalogue(["CVE-2024-0001"]));
const EPSS = gzipSync(epssFile({ "CVE-2024-0001": 0.5 }));
const env = { no_proxy: "*", FEED_KEY: "hunter2" };

function fetchArgs(sources, out, ...more) {
  const catalogue = join(writeFiles({ "sources.json": { format: 1, sources } }), "sources.json");
  return ["snapshot", "fetch", "--catalogue", catalogue, "--out", out, "--retry-wait", "1ms", ...more];
}

async function build(dir) {
  const out = join(tempDir(), "main.zip");
  const { secretFile } = await writeKeyPair(tempDir(), KEY);
  const { stderr } = await run(["snapshot", "build", dir, "--key", secretFile, "--out", out]);
  return { ...await readManifest(out), stderr };
}

test("fetch gets through redirects, stalls, cuts, 429 and 500, and the build takes its folder", async () => {
  const turns = {
    "/nvd.json.gz": [
      (_, response) => response.writeHead(500).end(),
      (request, response) => sendFile(request, response, NVD, { cutAt: 50 }),
      (request, response) => sendFile(request, response, NVD, { stallAt: 50 }),
      (request, response) => sendFile(request, response, NVD),
    ],
    "/kev.json": [
      (_, response) => response.writeHead(429, { "retry-after": "0" }).end(),
      (request, response) => sendFile(request, response, KEV),
    ],
    "/current.csv.gz": [(_, response) => response.writeHead(302, { location: "today.csv.gz" }).end()],
    "/today.csv.gz": [(request, response) => sendFile(request, response, EPSS)],
    "/bad.txt": [
      (request, response) =>
        sendFile(request, response, "45.1.1.1\n", { headers: { "last-modified": "Mon, 01 Jan 2024 00:00:00 GMT" } }),
    ],
  };
  const { url, seen } = await webServer((request, response) => {
    const left = turns[request.url];
    (left.length > 1 ? left.shift() : left[0])(request, response);
  });
  const out = tempDir();
  const sources = [
    { id: "nvd", files: [{ url: `${url}/nvd.json.gz` }] },
    { id: "kev", files: [{ url: `${url}/kev.json` }] },
    { id: "epss", files: [{ url: `${url}/current.csv.gz` }] },
    {
      id: "cert",
      licence: "Members only",
      credit: "Our CERT",
      threat_type: "spam",
      files: [{ url: `${url}/bad.txt` }],
    },
    { id: "paid", restrictive: true, files: [{ url: `${url}/never.txt` }] },
  ];
  const args = fetchArgs(sources, out, "--timeout", "1s", "--retries", "9", "--json");
  const outcomes = ({ stdout }) => JSON.parse(stdout).sources.map(({ outcome }) => outcome);

  const first = await run(args, { env });
  expect([first.status, outcomes(first)]).toEqual([0, Array(4).fill("updated")]);
  expect(seen.map(({ headers }) => headers.range)).toEqual(expect.arrayContaining(["bytes=50-", "bytes=100-"]));
  expect(outcomes(await run(args, { env }))).toEqual(Array(4).fill("unchanged"));

  const manifest = await build(out);
  expect(manifest.rows).toMatchObject({ cve: 2, epss: 1, ip: 1 });
  expect(manifest.sources[0]).toMatchObject({
    licence: "Members only",
    credit: "Our CERT",
    date: "2024-01-01T00:00:00.000Z",
  });
  expect(manifest.stderr).not.toContain("Not read");
});

test("a failed source sets the exit status and stops no other, and no key is printed or stored", async () => {
  const { url, host, seen } = await webServer((request, response) =>
    request.url.endsWith("kev.json") ? sendFile(request, response, KEV) : response.writeHead(500).end()
  );
  const out = tempDir();
  const sources = [
    { id: "down", files: [{ url: `http://me:hunter2@${host}/\${FEED_KEY}/a.json?key=hunter2` }] },
    { id: "unset", files: [{ url: `${url}/\${NO_SUCH_KEY}/a.json` }] },
    { id: "kev", headers: { "Auth-Key": "${FEED_KEY}" }, files: [{ url: `${url}/\${FEED_KEY}/kev.json` }] },
  ];
  const { status, stdout, stderr } = await run(fetchArgs(sources, out), { env });
  expect([status, stderr.trimEnd().split("\n").at(-1)]).toEqual([2, expect.stringContaining("2 of 3 sources failed")]);
  expect(stderr).toContain("needs the variable NO_SUCH_KEY");
  expect(stdout).toMatch(/^kev +updated/m);
  expect(seen.at(-1)).toMatchObject({ url: "/hunter2/kev.json", headers: { "auth-key": "hunter2" } });
  expect(stdout + stderr + readFileSync(join(out, "redoubt-fetched.json"))).not.toContain("hunter2");
});

test("when the publisher of KEV refuses, its mirror gives the catalogue", async () => {
  const { url } = await webServer((request, response) =>
    request.url === "/mirror/kev.json" ? sendFile(request, response, KEV) : response.writeHead(403).end()
  );
  const out = tempDir();
  const files = [{ url: `${url}/kev.json`, mirrors: [`${url}/mirror/kev.json`] }];
  expect(await run(fetchArgs([{ id: "kev", files }], out), { env }))
    .toMatchObject({ status: 0, stderr: expect.stringMatching(/403/) });
  expect((await build(out)).kev_records).toBe(1);
});

test("what a killed fetch leaves is invisible to the build, and is continued by the next", async () => {
  let stallAt = 60;
  const { url, seen } = await webServer((request, response) =>
    request.url === "/kev.json" ? sendFile(request, response, KEV) : sendFile(request, response, NVD, { stallAt })
  );
  const out = tempDir();
  const sources = [{ id: "kev", files: [{ url: `${url}/kev.json` }] }, { id: "nvd", files: [{ url: `${url}/n.gz` }] }];
  const running = launch(commandLine(fetchArgs(sources, out)), { env });
  await expect.poll(() => statSync(join(out, ".partial/nvd/n.gz")).size).toBe(60);
  await running.stop("SIGKILL");
  expect(await build(out)).toMatchObject({
    sources: [{ id: "kev" }],
    stderr: expect.stringMatching(/never downloaded: nvd\/n\.gz/),
  });
  stallAt = undefined;
  expect((await run(fetchArgs(sources, out), { env })).status).toBe(0);
  expect([seen.at(-1).headers.range, readFileSync(join(out, "nvd/n.gz"))]).toEqual(["bytes=60-", NVD]);
});

test("--list and --print-catalogue show the selection, and download nothing", async () => {
  const { host, seen } = await webServer((_, response) => response.end());
  const files = [{ url: `http://me:hunter2@${host}/a.json` }];
  const sources = [{ id: "free", files }, { id: "paid", licence: "Ask us", restrictive: true, files }];
  const listed = await run(fetchArgs(sources, tempDir(), "--list"), { env });
  expect(listed.stdout).toMatch(/^free +yes .*\npaid +opt-in +Ask us\n$/m);
  const printed = await run(fetchArgs(sources, tempDir(), "--print-catalogue", "--only", "paid"), { env });
  expect(parse(printed.stdout).sources).toMatchObject([{ enabled: false }, { enabled: true, files }]);
  expect(seen).toEqual([]);
});
