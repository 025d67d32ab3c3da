import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { catalogueOf, isEnabled, wantedNames } from "../../../src/sources/fetch/catalogue.ts";
import { applySelection, formatCatalogue, publicCatalogue, readCatalogue } from "../../../src/sources/fetch/mod.ts";
import { writeFiles } from "../../support/fixtures.ts";

const read = (text) => readCatalogue(join(writeFiles({ catalogue: text }), "catalogue"));
const withSource = (lines) => `format: 1\nsources:\n  - id: a\n${lines.replace(/^/gm, "    ")}\n`;

test("the printed catalogue reads back as it was, in YAML and in JSON", async () => {
  expect(await read(formatCatalogue(publicCatalogue()))).toEqual(publicCatalogue());
  expect(await read(`\uFEFF${JSON.stringify(publicCatalogue(), null, "\t")}`)).toEqual(publicCatalogue());
});

test("the manual's table has each source, with its licence and its default", () => {
  const page = readFileSync(new URL("../../../docs/sources.md", import.meta.url), "utf8");
  const rows = page.split(/^## /m).find((part) => part.startsWith("The sources")).match(/^\| `.*/gm)
    .map((row) => row.split("|").slice(1, -1).map((cell) => cell.trim()))
    .flatMap(([ids, ...cells]) => ids.match(/[\w-]+/g).map((id) => [id, ...cells]));
  const byId = ([a], [b]) => a.localeCompare(b);
  expect(rows.sort(byId)).toEqual(
    publicCatalogue().sources.map((source) => [
      source.id,
      expect.stringMatching(/\w/),
      source.licence ?? expect.stringMatching(/\w/),
      isEnabled(source) ? "on" : source.restrictive ? "opt-in" : "off",
    ]).sort(byId),
  );
});

test("public sources use HTTPS, and those that keep attack code give only an index or a cut copy", () => {
  const { sources } = publicCatalogue();
  const files = sources.flatMap((source) => source.files);
  expect(files.filter(({ url }) => !url.startsWith("https://"))).toEqual([]);
  expect(files.filter(({ url, keep }) => url.includes("/archive/") && !keep)).toEqual([]);
  expect(wantedNames(files.filter(({ url, yaml_keys }) => /exploitdb|metasploit|nuclei/.test(url) && !yaml_keys)))
    .toEqual(["files_exploits.csv", "modules_metadata_base.json", "cves.json"]);
});

const files = [{ url: "http://localhost/a.json" }];
const SMALL = catalogueOf([
  { id: "kev", files },
  { id: "osv-a", files },
  { id: "osv-big", enabled: false, files },
  { id: "osv-paid", restrictive: true, files },
]);

test.each([
  [{}, "kev osv-a"],
  [{ only: ["osv-paid"] }, "osv-paid"],
  [{ only: ["osv-*"] }, "osv-a"],
  [{ only: ["osv-*"], allowRestrictive: true }, "osv-a osv-paid"],
  [{ with: ["osv-big"], without: ["kev"] }, "osv-a osv-big"],
  [{ allowRestrictive: true }, "kev osv-a osv-paid"],
  [{ only: ["kev"], allowRestrictive: true }, "kev"],
])("the selection %j gives %s", (selection, expected) => {
  expect(applySelection(SMALL, selection).sources.filter(isEnabled).map(({ id }) => id).join(" ")).toBe(expected);
});

test.each(["only", "with", "without"])("a mistyped id in --%s is refused", (option) => {
  expect(() => applySelection(SMALL, { [option]: ["kve"] })).toThrow('no source "kve"');
});

test.each([
  ["", /start from --print-catalogue/],
  ["format: 2\nsources: []", /line 1, format: .* needs an upgrade/],
  [withSource('files: [{ url: "http://me:hunter2@h/a }]'), /is not valid YAML/],
  [withSource("files:\n  - url: ftp://me:hunter2@h/a"), /line 5, sources.0.files.0.url: give the http/],
  [withSource("files:\n  - url: http://h/"), /give the file a name/],
  [withSource("files:\n  - url: http://h/a\n    name: ../a"), /line 6, .* give the file a name/],
  [withSource("files:\n  - url: http://h/.a"), /give the file a name/],
  [withSource("files:\n  - url: http://h/a\n  - url: http://g/A"), /the same name/],
  [withSource("files:\n  - url: http://h/{1..1+}/a"), /a name with \{n\}/],
  [withSource("files:\n  - url: http://h/{1..999999999}"), /a range must rise/],
  [withSource("files:\n  - url: http://h/a\n    keep: [*/a]"), /put quotes/],
  [withSource("enable: true\nfiles:\n  - url: http://h/a"), /"enable"/],
  [withSource("files:\n  - url: http://h/a").replace("id: a", "id: .."), /line 3, sources.0.id/],
])("the catalogue %j is refused, and no password is repeated", async (text, words) => {
  const { message } = await read(text).catch((error) => error);
  expect(message).toMatch(words);
  expect(message).not.toContain("hunter2");
});

test("a damaged catalogue is read or refused, and never crashes", async () => {
  const text = formatCatalogue(SMALL);
  const damage = fc.string({ unit: fc.constantFrom(..."{}[]:-*&!|#\n 1.+") });
  await fc.assert(
    fc.asyncProperty(fc.nat(text.length), fc.nat(20), damage, async (at, length, insert) => {
      const result = await read(text.slice(0, at) + insert + text.slice(at + length)).catch((error) => error);
      expect([1, "bad_catalogue"]).toContain(result.format ?? result.code);
    }),
    { seed: 1, numRuns: 200 },
  );
});
