import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { pack } from "tar-stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildPayload } from "../../../src/builder/mod.ts";
import { catalogueOf } from "../../../src/sources/fetch/catalogue.ts";
import { fetchGaps, fetchSources, publicCatalogue } from "../../../src/sources/fetch/mod.ts";
import { allFormats, ipInputs } from "../../../src/sources/mod.ts";
import { cve5Record, kevCatalogue, nvdCve, nvdFeed } from "../../support/fixtures.ts";
import { tempDir } from "../../support/program.ts";
import { sendFile, webServer } from "../../support/web.ts";

const json = (value) => Buffer.from(JSON.stringify(value));
const feed = (year, count = 1) =>
  gzipSync(json(nvdFeed(Array.from({ length: count }, (_, index) => nvdCve(`CVE-${year}-${1000 + index}`)))));
const KEV = json(kevCatalogue(["CVE-2024-1000"]));
const RECORD = json(cve5Record("CVE-2024-1000"));
const PAGE = "<!DOCTYPE html><html><body>Please log in</body></html>";
const status = (code, headers?) => (_, response) => response.writeHead(code, headers).end();

async function tarGz(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return gzipSync(await buffer(archive));
}

/** `served` holds, by path, content or a handler. A source's `files` may be just paths on that server. */
async function upstream(served) {
  const server = await webServer((request, response) => {
    const answer = served[request.url.slice(1)] ?? status(404);
    return typeof answer === "function" ? answer(request, response) : sendFile(request, response, answer);
  });
  const out = tempDir();
  const formats = allFormats(await ipInputs({ ipLists: [], sourcesFiles: [] }));
  const quiet = { environment: {}, retries: 1, backoffMs: 1, onProgress() {}, onWarning() {} };
  const fileOf = (file) => ({ ...file.url && file, url: `${server.url}/${file.url ?? file}` });
  return {
    ...server,
    out,
    fetch(...sources) {
      const catalogue = catalogueOf(sources.map((source) => ({ ...source, files: source.files.map(fileOf) })));
      return fetchSources(catalogue.sources, { ...quiet, out, formats });
    },
    record: () => JSON.parse(readFileSync(join(out, "redoubt-fetched.json"), "utf8")),
    build: (workDir = tempDir()) => buildPayload(join(workDir, "payload.db"), { paths: [out], workDir }),
  };
}

function setClock(time) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(time) });
  onTestFinished(() => vi.useRealTimers());
}

const outcomes = ({ sources }) => sources.map(({ outcome }) => outcome);

test("only what has changed is downloaded again, and a copy that was damaged on disk", async () => {
  const served = { "kev.json": KEV, "2024.json.gz": feed(2024) };
  const { fetch, out } = await upstream(served);
  const sources = [{ id: "kev", files: ["kev.json"] }, { id: "nvd", files: ["2024.json.gz"] }];
  expect(outcomes(await fetch(...sources))).toEqual(["updated", "updated"]);
  served["2024.json.gz"] = feed(2024, 2);
  expect((await fetch(...sources)).sources).toMatchObject([{ outcome: "unchanged", downloaded_bytes: 0 }, {
    outcome: "updated",
  }]);
  writeFileSync(join(out, "kev/kev.json"), "oops");
  expect(outcomes(await fetch(...sources))).toEqual(["updated", "unchanged"]);
  expect(readFileSync(join(out, "kev/kev.json"))).toEqual(KEV);
});

const zip = Buffer.from(zipSync({ "CVE-2024-1000.json": RECORD }));
const archive = await tarGz({ "CVE-2024-1000.json": RECORD });
test.each([
  ["an HTML page", "a.json.gz", feed(2024), PAGE, "web page"],
  ["an HTML page for a list", "list.txt", "45.1.1.1\n", PAGE, "web page"],
  ["an apology for a list", "list.txt", "45.1.1.1\n", "Too many requests\n", "refused"],
  ["an API's error", "kev.json", KEV, '{"message":"rate limited"}', "no format"],
  ["an empty body", "kev.json", KEV, "", "empty"],
  ["an emptied catalogue", "kev.json", KEV, json(kevCatalogue([])), "refused"],
  ["cut JSON", "kev.json", KEV, KEV.subarray(0, -5), "refused"],
  ["cut gzip", "a.json.gz", feed(2024), feed(2024, 2).subarray(0, -5), "truncated"],
  ["a cut ZIP", "all.zip", zip, zip.subarray(0, -30), "truncated"],
  ["a cut tar.gz", "all.tar.gz", archive, archive.subarray(0, -5), "truncated"],
  ["a bomb", "a.json.gz", feed(2024), gzipSync(Buffer.alloc(70 << 20, "x")), "times its size"],
  ["a broken connection", "kev.json", KEV, (q, r) => sendFile(q, r, KEV + " ", { cutAt: 9 }), "closed the connection"],
  ["status 500", "kev.json", KEV, status(500), "answered 500"],
  ["status 404", "kev.json", KEV, status(404), "answered 404"],
])("after %s, the last good copy stays with its true age", async (_, name, good, bad, words) => {
  const served = { [name]: good };
  const { fetch, out, record, build } = await upstream(served);
  const source = { id: "one", files: [name], threat_type: name === "list.txt" ? "scanner" : undefined };
  setClock("2024-06-01T00:00:00Z");
  expect(outcomes(await fetch(source))).toEqual(["updated"]);
  const before = record();
  setClock("2024-07-01T00:00:00Z");
  served[name] = bad;
  expect((await fetch(source)).sources).toMatchObject([{
    outcome: "failed",
    fetched_at: "2024-06-01T00:00:00.000Z",
    failures: [{ file: `one/${name}`, kept_old_copy: true, message: expect.stringContaining(words) }],
  }]);
  expect([readFileSync(join(out, "one", name)), record()]).toEqual([Buffer.from(good), before]);
  const { sources, warnings } = await build();
  expect([sources[0].records > 0, sources[0].date <= "2024-06-01T00:00:00.000Z", warnings]).toEqual([true, true, []]);
});

test("an open range finds later files, and ends at the first that is absent", async () => {
  const served = { "2023.json.gz": feed(2023), "2024.json.gz": feed(2024), "2025.json.gz": PAGE };
  const { fetch, out } = await upstream(served);
  const source = { id: "nvd", files: ["{2023..2023+}.json.gz"] };
  expect(outcomes(await fetch(source))).toEqual(["updated"]);
  expect(readdirSync(join(out, "nvd"))).toEqual(["2023.json.gz", "2024.json.gz"]);
  delete served["2024.json.gz"];
  expect((await fetch(source)).sources[0].failures).toMatchObject([{ file: "nvd/2024.json.gz", kept_old_copy: true }]);
});

test("a file that never arrived is named to the build until it does", async () => {
  const served = { "2024.json.gz": feed(2024), "kev.json": KEV };
  const { fetch, out } = await upstream(served);
  const source = { id: "nvd", files: ["{2023..2024}.json.gz"] };
  await fetch(source);
  expect((await fetch({ id: "kev", files: ["kev.json"] })).not_refreshed).toEqual(["nvd"]);
  expect(await fetchGaps([out])).toEqual([expect.stringContaining("nvd/2023.json.gz")]);
  served["2023.json.gz"] = feed(2023);
  await fetch(source);
  expect(await fetchGaps([out, join(out, "kev/kev.json")])).toEqual([]);
});

test.each([[status(429, { "retry-after": "3600" }), 1], [status(503), 4]])(
  "a server that is failing is not asked for every file, and other sources go on",
  async (fault, requests) => {
    const { fetch, seen } = await upstream({ 1: fault, 2: fault, 3: fault, "kev.json": KEV });
    const report = await fetch({ id: "busy", files: ["{1..3+}"] }, { id: "kev", files: ["kev.json"] });
    expect([outcomes(report), report.sources[0].failures.length]).toEqual([["failed", "updated"], 3]);
    expect(seen.length).toBe(requests + 1);
  },
);

test("a publisher's least interval is kept", async () => {
  const { fetch, seen } = await upstream({ "kev.json": KEV });
  const counts = [];
  for (const time of ["10:00", "10:59", "11:01"]) {
    setClock(`2024-06-01T${time}:00Z`);
    await fetch({ id: "kev", files: ["kev.json"], min_interval_minutes: 60 });
    counts.push(seen.length);
  }
  expect(counts).toEqual([1, 1, 2]);
});

test("of a repository's archive, only the entries to keep reach the folder", async () => {
  const files = {
    "r/cves/2024/CVE-2024-1000.json": RECORD,
    "r/tools/run.sh": "UNWANTED",
    "r/t/cves/x.json": "UNWANTED",
  };
  const served = { "r.tar.gz": await tarGz(files) };
  const { fetch, out, build } = await upstream(served);
  const source = { id: "list", files: [{ url: "r.tar.gz", keep: ["*/cves/**.json"] }] };
  await fetch(source);
  expect(String(gunzipSync(readFileSync(join(out, "list/r.tar.gz"))))).not.toContain("UNWANTED");
  for (const bad of [served["r.tar.gz"].subarray(0, -4), served["r.tar.gz"].subarray(0, 200), PAGE]) {
    served["r.tar.gz"] = bad;
    expect(outcomes(await fetch(source))).toEqual(["failed"]);
  }
  expect(readdirSync(join(out, ".partial/list"))).toEqual([]);
  expect(await build()).toMatchObject({ cves: 1, warnings: [] });
});

test("Nuclei's templates give their searches, and their requests never reach the disk", async () => {
  const template = "id: CVE-2024-1000\n\ninfo:\n  name: Widget\n  metadata:\n    shodan-query: title:widget\n" +
    "# http: UNWANTED\nvariables:\n  a: UNWANTED\nhttp:\n- raw:\n  - GET /UNWANTED\n";
  const whole = await tarGz({
    "r/http/cves/2024/CVE-2024-1000.yaml": template,
    "r/http/default-logins/a.yaml": template,
    "r/helpers/payload.bin": randomBytes(600_000),
    "r/LICENSE.md": "MIT",
  });
  const cut = (request, response) => sendFile(request, response, whole, { cutAt: 400_000 });
  const served = { "r.tar.gz": cut, "2024.json.gz": feed(2024) };
  const { fetch, out, build, seen } = await upstream(served);
  const [archive] = publicCatalogue().sources.find(({ id }) => id === "nuclei").files;
  const source = { id: "nuclei", files: [{ ...archive, url: "r.tar.gz" }] };
  expect((await fetch(source)).sources[0].failures[0].message).toContain("closed the connection");
  expect([seen.length, readdirSync(join(out, ".partial/nuclei"))]).toEqual([2, []]);
  for (const bad of [whole.subarray(0, -4), whole.subarray(0, 200), PAGE]) {
    served["r.tar.gz"] = bad;
    expect((await fetch(source)).sources[0].failures[0].message).toContain("could not be unpacked");
  }

  served["r.tar.gz"] = whole;
  expect(outcomes(await fetch(source, { id: "nvd", files: ["2024.json.gz"] }))).toEqual(["updated", "updated"]);
  expect(outcomes(await fetch(source))).toEqual(["unchanged"]);
  expect(String(gunzipSync(readFileSync(join(out, "nuclei", archive.name))))).not.toContain("UNWANTED");
  expect(await build()).toMatchObject({ coverage: { shodan_dorks: 1, nuclei_template: 1 }, warnings: [] });
});

test("a file that the catalogue no longer lists goes, but only once its successor is there", async () => {
  const served = { "old.json": KEV };
  const { fetch, out } = await upstream(served);
  await fetch({ id: "kev", files: ["old.json"] });
  writeFileSync(join(out, "kev/notes.md"), "mine");
  await fetch({ id: "kev", files: ["new.json"] });
  expect(existsSync(join(out, "kev/old.json"))).toBe(true);
  served["new.json"] = KEV;
  await fetch({ id: "kev", files: ["new.json"] });
  expect(readdirSync(join(out, "kev"))).toEqual(["new.json", "notes.md"]);
});

test("a second fetch into the same folder is refused", async () => {
  let finish;
  const { fetch } = await upstream({ "kev.json": (q, r) => finish = () => sendFile(q, r, KEV) });
  const first = fetch({ id: "kev", files: ["kev.json"] });
  await expect.poll(() => finish).toBeDefined();
  await expect(fetch({ id: "kev", files: ["kev.json"] })).rejects.toMatchObject({ code: "busy" });
  finish();
  expect(outcomes(await first)).toEqual(["updated"]);
});

test("a damaged record is rebuilt, and a newer one is refused", async () => {
  const { fetch, out, record } = await upstream({ "kev.json": KEV });
  writeFileSync(join(out, "redoubt-fetched.json"), "{");
  await fetch({ id: "kev", files: ["kev.json"] });
  expect(Object.keys(record().files)).toEqual(["kev/kev.json"]);
  writeFileSync(join(out, "redoubt-fetched.json"), '{"format":2}');
  await expect(fetch({ id: "kev", files: ["kev.json"] })).rejects.toMatchObject({ code: "newer_format" });
});

test("a mirror is used when the publisher refuses, and is never sent its headers", async () => {
  const seen = [];
  const served = {
    "kev.json": status(403),
    "mirror.json": (request, response) => seen.push(request.headers["auth-key"]) && sendFile(request, response, KEV),
  };
  const { fetch, out, url } = await upstream(served);
  const files = [{ url: "kev.json", mirrors: [`${url}/gone.json`, `${url}/mirror.json`] }];
  const source = { id: "kev", headers: { "Auth-Key": "secret" }, files };
  expect(outcomes(await fetch(source))).toEqual(["updated"]);
  expect(readFileSync(join(out, "kev/kev.json"))).toEqual(KEV);
  expect((await fetch(source)).sources).toMatchObject([{ outcome: "unchanged", downloaded_bytes: 0 }]);
  expect(seen).toEqual([undefined, undefined]);
  served["mirror.json"] = status(500);
  expect((await fetch(source)).sources[0].failures[0].message).toMatch(/403; mirror: .*404; mirror: .*500/);
});

test("a pointer leads to the file beside it that it names, and nowhere else", async () => {
  const served = { "feed/latest.txt": "kev-2024.json\n", "feed/kev-2024.json": KEV };
  const { fetch, out } = await upstream(served);
  const source = { id: "kev", files: [{ url: "feed/latest.txt", pointer: true, name: "kev.json" }] };
  expect(outcomes(await fetch(source))).toEqual(["updated"]);
  expect(readFileSync(join(out, "kev/kev.json"))).toEqual(KEV);
  served["feed/latest.txt"] = "../other.json";
  expect((await fetch(source)).sources[0].failures[0].message).toContain("plain file name");
});
