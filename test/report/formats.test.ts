import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { atLeast, FORMATS, onlyFixed, summaryLine } from "../../src/report/mod.ts";
import {
  finding,
  FULL,
  MALICIOUS,
  matched_by,
  outcome,
  print,
  RATED_BY_ADVISORY,
  SNAPSHOT,
  UNCHECKED,
  UNDECIDED,
} from "./support.ts";

test("the table shows findings, guesses, upgrades, the unchecked and a summary", () => {
  expect(print("table", FULL)).toMatchInlineSnapshot(`
    "COMPONENT  VERSION  ID                 SEVERITY  CVSS  EPSS    EXPLOIT  FIXED IN
    a          1.0      CVE-2024-0001      MEDIUM    5.0   50.00%  KEV      2.0
    a          1.0      CVE-2024-0002 [1]  UNSCORED  -     -       -        -
    b          3        GHSA-1             LOW       -     -       -        -
    [1]  Rests on a guess: no bounds

    COMPONENT  VERSION  UPGRADE TO    FINDINGS  LEFT AFTER
    a          1.0      2.0           2         1
    b          3        no fix known  1         1

    UNCHECKED  VERSION  WHY
    c          dev      No version.

    3 findings in 2 components (1 medium, 1 low, 1 unscored; 1 in KEV). 2 checked, 1 unchecked (1 version not comparable). Data built 2026-01-02.
    "
  `);
});

test("the summary counts the unchecked even when there are none, and says when data is stale", () => {
  expect(summaryLine(outcome({ snapshot: { ...SNAPSHOT, stale: true } })))
    .toBe("No findings. 2 checked, 0 unchecked. Data built 2026-01-02, and STALE.");
});

test("the table shows an advisory's rating for an unscored CVE, and counts what was checked in part", () => {
  const text = print("table", outcome({ results: [RATED_BY_ADVISORY], undecided: [UNDECIDED] }));
  expect(text).toMatch(/CVE-2024-0001 +HIGH +7\.3/);
  expect(text).toContain("(1 high; 0 in KEV). 2 checked (1 only in part), 0 unchecked.");
});

test("a long list of the unchecked is cut aloud, unless it is asked for", () => {
  const many = outcome({ unchecked: Array(25).fill(UNCHECKED) });
  expect(print("table", many)).toContain("and 15 more");
  expect(print("table", many, { showUnchecked: true }).match(/No version/g)).toHaveLength(25);
});

test("CSV has a line for each finding, unchecked component and warning", () => {
  expect(parse(print("csv", FULL), { columns: true })).toMatchObject([
    { status: "affected", component: "a", id: "CVE-2024-0001", cisa_kev: "true", upgrade_to: "2.0" },
    { severity: "UNSCORED", cvss: "", note: "no bounds" },
    { id: "GHSA-1", epss: "" },
    { status: "unchecked", component: "c", note: "No version." },
    { status: "warning", note: "Mind this." },
  ]);
});

test.each([["=1+1", "'=1+1"], ["@a/b", "'@a/b"], ["\t-2", "' -2"], ["a;+1", "a;'+1"], ['a,"b"', 'a,"b"']])(
  "in CSV the name %j is the text %j",
  (slug, cell) => {
    expect(parse(print("csv", outcome({ results: [finding({ slug })] })))[1][1]).toBe(cell);
  },
);

test("SARIF has a rule and a located result for each finding, and notifies of the rest", () => {
  const { version, runs: [run] } = JSON.parse(print("sarif", FULL));
  expect(version).toBe("2.1.0");
  expect(run.results.map((result) => result.ruleId)).toEqual(run.tool.driver.rules.map((rule) => rule.id));
  expect(run.results.map((result) => result.level)).toEqual(["error", "warning", "note"]);
  expect(run.results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("my%20dir/bom.json");
  expect(run.invocations[0].toolExecutionNotifications.map((each) => each.message.text))
    .toEqual(["Mind this.", "c dev was not checked: No version.", summaryLine(FULL)]);
});

test("CSV and SARIF list every undecided flaw, with no help from the warnings", () => {
  const ids = ["CVE-2024-0009", "GHSA-2"];
  const result = outcome({ undecided: [{ ...UNDECIDED, ids }] });
  expect(parse(print("csv", result), { columns: true }))
    .toMatchObject(ids.map((id) => ({ status: "undecided", component: "a", version: "1.0", id })));
  expect(JSON.parse(print("sarif", result)).runs[0].invocations[0].toolExecutionNotifications[0]).toMatchObject({
    message: { text: expect.stringContaining("CVE-2024-0009, GHSA-2") },
    properties: { component: "a", undecided: ids, cisa_kev: true },
  });
});

const HOSTILE = "a\x1b[2J\x9b\r\u202e[link](x)";

test.each(Object.keys(FORMATS))("%s lets no control character through", (format) => {
  const results = [finding({ slug: HOSTILE, matched_by: { ...matched_by, guesses: [HOSTILE] } })];
  const text = print(
    format,
    outcome({ results, unchecked: [{ ...UNCHECKED, message: HOSTILE }], warnings: [HOSTILE] }),
  );
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

test("JSON keeps a name exactly, and SARIF makes no link of it", () => {
  const result = outcome({ results: [finding({ slug: HOSTILE })] });
  expect(JSON.parse(print("json", result)).results[0].slug).toBe(HOSTILE);
  expect(JSON.parse(print("sarif", result)).runs[0].results[0].message.text).toContain("\\[link\\](x)");
});

test("with no KEV data, no format says that nothing is in KEV", () => {
  const result = outcome({ results: [finding()], snapshot: { ...SNAPSHOT, lacks: ["kev"] } });
  expect(print("table", result)).toMatch(/ unknown +2\.0\n[^]*\(1 high; KEV status unknown\)/);
  expect(parse(print("csv", result), { columns: true })[0].cisa_kev).toBe("unknown");
});

test.each(Object.keys(FORMATS))("%s carries the hosts and what the distribution says", (format) => {
  const results = [finding({ hosts: ["web-1"], distro_rating: "negligible", fix_state: "will not fix" })];
  const text = print(format, outcome({ results, unchecked: [{ ...UNCHECKED, hosts: ["plc-7"] }] }));
  for (const words of ["web-1", "plc-7", "negligible", "will not fix"]) expect(text).toContain(words);
});

test("SARIF has what GitHub's import needs, and points at the files of a folder", () => {
  const results = ["a", "b"].map((slug) => finding({ slug, locations: [`/${slug}/package-lock.json`] }));
  const [run] = JSON.parse(print("sarif", outcome({ results }), { file: "app", isFolder: true })).runs;
  expect(run.tool.driver.rules).toMatchObject([{
    fullDescription: { text: expect.any(String) },
    help: { text: expect.any(String) },
  }]);
  expect(new Set(run.results.map((result) => result.partialFingerprints.primaryLocationLineHash)).size).toBe(2);
  expect(run.results[1].locations[0].physicalLocation.artifactLocation.uri).toBe("app/b/package-lock.json");
});

test("filters count what they take out, and keep the unscored and the malicious", () => {
  const all = { ...FULL, advisories: [...FULL.advisories, MALICIOUS] };
  const ids = ({ results, advisories }) => [...results, ...advisories].map((row) => row.cve_id ?? row.advisory_id);
  expect(ids(onlyFixed(all))).toEqual(["CVE-2024-0001", "MAL-1"]);
  expect(ids(atLeast(all, "HIGH"))).toEqual(["CVE-2024-0002", "MAL-1"]);
  expect(summaryLine(atLeast(onlyFixed(FULL), "HIGH"))).toMatch(
    /^No findings pass the filter\. 3 filtered out \(1 in KEV\)/,
  );
});
