import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { openSite, outcome } from "../contract/site.ts";
import { run } from "../support/program.ts";
import { row, workbook } from "./support.ts";

let site;
beforeAll(async () => void (site = await openSite()));

const upload = (body, query = "") => site.call(`/scan/sbom?${query}`, site.pro, { method: "POST", body });

const LOCKFILE = '# yarn lockfile v1\nleft-padder@^1:\n  version "1.0.0"\n';
const AMBIGUOUS = "vendor,product,version,current version\nnpm,left-padder,1.0.0,1.3.0\n";

test.each([
  ["a lockfile", LOCKFILE, ""],
  ["a gzipped one", gzipSync(LOCKFILE), ""],
  ["one too large to read between requests", LOCKFILE + `# ${"x".repeat(70)}\n`.repeat(20_000), ""],
  ["a table in UTF-16", Buffer.from("\ufeffproduct,version\r\nleft-padder,1.0.0", "utf16le"), "vendor=npm"],
  ["a workbook", workbook({ One: row("vendor", "product", "version") + row("npm", "left-padder", "1.0.0") }), ""],
  ["a table whose column is named", AMBIGUOUS, "column=version%3DVersion"],
])("the server reads %s", async (_, body, query) => {
  expect((await upload(body, query)).body).toMatchObject({
    checked: 1,
    results: [{ version: "1.0.0", patched_in: "1.3.0" }],
  });
});

test("the file's name says which lockfile it is, and what it includes is unchecked", async () => {
  const { body } = await upload("flask\n-r base.txt\n", "filename=app/requirements.txt");
  expect(body.unchecked.map(({ reason }) => reason)).toContain("unreadable_file");
  expect(body.unchecked).toHaveLength(2);
});

test.each([
  ["an ambiguous table", Buffer.from(AMBIGUOUS)],
  ["an SBOM of nothing", Buffer.from('{"bomFormat": "CycloneDX"}')],
  ["a damaged workbook", workbook({ One: "<row>" })],
])("%s is refused in the words of the command", async (_, input) => {
  const answer = await upload(input);
  const { status, stderr } = await run(["scan", "-", "--data", site.data], { input });
  expect([outcome(answer), status]).toEqual(["422 invalid_inventory", 1]);
  expect(stderr).toBe(`Cannot scan standard input: ${answer.body.detail}\n`);
});

test("an option that is none is refused", async () => {
  expect(outcome(await upload(AMBIGUOUS, "column=colour%3DRed"))).toBe("422 validation_error");
  expect((await run(["scan", "-", "--column", "colour=Red", "--data", site.data])).stderr).toContain("COLUMN=HEADING");
});
