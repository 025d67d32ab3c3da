import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { failures, FORMATS, parseConditions, summaryLine } from "../../src/report/mod.ts";

const matched_by = { source: "osv", name: "a", range: "< 2.0" };
const finding = (more = {}) => ({
  slug: "a",
  version: "1.0",
  cve_id: "CVE-2024-0001",
  cvss: 7.5,
  severity: "HIGH",
  patched_in: "2.0",
  epss: 0.5,
  cisa_kev: false,
  has_exploit: false,
  matched_by,
  ...more,
});
const ADVISORY = {
  slug: "b",
  version: "3",
  advisory_id: "GHSA-1",
  summary: "Bad",
  cvss: null,
  severity: "LOW",
  patched_in: "",
  matched_by,
};
const UNCHECKED = {
  slug: "c",
  version: "dev",
  vendor: "npm",
  product: "c",
  reason: "version_not_comparable",
  message: "No version.",
};
const RATED_BY_ADVISORY = finding({ cvss: 7.3, severity: "HIGH", advisory_rating: { cvss: 7.3, severity: "HIGH" } });
const UNDECIDED = { slug: "a", version: "1.0", ids: ["CVE-2024-0009"], cisa_kev: true };
const SNAPSHOT = { id: "main-1", built_at: "2026-01-02T03:04:05Z", stale: false, lacks: [] };
const outcome = (more = {}) => ({
  matched_cves: 0,
  checked: 2,
  results: [],
  advisories: [],
  unchecked: [],
  upgrades: [],
  warnings: [],
  snapshot: SNAPSHOT,
  ...more,
});
const print = (format, result, more = {}) =>
  FORMATS[format]({ file: "my dir/bom.json", outcome: result, failed: [], showUnchecked: false, ...more });

const FULL = outcome({
  results: [
    finding({ cisa_kev: true, cvss: 5, severity: "MEDIUM" }),
    finding({
      cve_id: "CVE-2024-0002",
      cvss: null,
      severity: "NONE",
      epss: 0,
      patched_in: "",
      matched_by: { ...matched_by, guesses: ["no bounds"] },
    }),
  ],
  advisories: [ADVISORY],
  unchecked: [UNCHECKED],
  upgrades: [{ slug: "a", version: "1.0", upgrade_to: "2.0", unfixed: 1 }, {
    slug: "b",
    version: "3",
    upgrade_to: "",
    unfixed: 1,
  }],
  warnings: ["Mind this."],
});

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

test.each([
  ["critical", { results: [finding()] }, []],
  ["HIGH", { results: [finding()] }, ["1 finding rated high or above"]],
  ["low", { advisories: [ADVISORY] }, ["1 finding rated low or above"]],
  ["medium", { advisories: [ADVISORY] }, []],
  ["critical", { results: [finding({ cvss: null, severity: "NONE" })] }, [
    "1 unscored finding that could be as severe",
  ]],
  ["low", { results: [finding({ cvss: 0, severity: "NONE" })] }, []],
  ["kev", { results: [finding()] }, []],
  ["kev,unchecked", FULL, ["1 finding in KEV", "1 unchecked component"]],
  ["critical", { results: [RATED_BY_ADVISORY] }, []],
  ["high", { results: [RATED_BY_ADVISORY] }, ["1 finding rated high or above"]],
  ["kev", { undecided: [UNDECIDED] }, ["1 component with a flaw in KEV that could not be judged"]],
  ["kev,unchecked", { undecided: [{ ...UNDECIDED, cisa_kev: false }] }, ["1 component checked only in part"]],
  ["kev", { snapshot: { ...SNAPSHOT, lacks: ["epss"] } }, []],
  ["any", FULL, ["3 findings"]],
  ["any", { unchecked: [UNCHECKED] }, []],
  ["kev", { checked: 0 }, ["no component could be checked"]],
  ["stale", { snapshot: { ...SNAPSHOT, stale: true } }, ["the data is stale"]],
])("--fail-on %s, case %#", (conditions, more, reasons) => {
  expect(failures(outcome(more), parseConditions(conditions))).toEqual(reasons);
});
