import { expect, test } from "vitest";
import { failures } from "../../src/report/mod.ts";
import {
  ADVISORY,
  finding,
  FULL,
  MALICIOUS,
  outcome,
  RATED_BY_ADVISORY,
  SNAPSHOT,
  UNCHECKED,
  UNDECIDED,
} from "./support.ts";

test.each([
  ["critical", { results: [finding()] }, []],
  ["high", { results: [finding()] }, ["1 finding rated high or above"]],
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
  ["kev,unchecked", { undecided: [{ ...UNDECIDED, cisa_kev: false }] }, ["1 component checked only in part"]],
  ["kev", { snapshot: { ...SNAPSHOT, lacks: ["epss"] } }, []],
  ["any", { ...FULL, unchecked: [] }, ["3 findings"]],
  ["any", { unchecked: [{ ...UNCHECKED, reason: "unknown_product" }] }, []],
  ["critical", { advisories: [MALICIOUS] }, ["1 finding of a malicious package"]],
  ["kev", { advisories: [MALICIOUS] }, ["1 finding of a malicious package"]],
  ["low", { advisories: [{ ...ADVISORY, severity: "NONE", notice: "unmaintained" }] }, []],
  ["high", { undecided: [{ ...UNDECIDED, severities: { MEDIUM: 3 } }] }, []],
  ["kev", { checked: 0 }, ["no component could be checked"]],
  ["stale", { snapshot: { ...SNAPSHOT, stale: true } }, ["the data is stale"]],
])("--fail-on %s, case %#", (conditions, more, reasons) => {
  expect(failures(outcome(more), conditions.split(","))).toEqual(reasons);
});

test.each([
  ["kev", { undecided: [UNDECIDED] }, "1 component with a flaw in KEV that could not be judged"],
  ["high", { undecided: [{ ...UNDECIDED, severities: { CRITICAL: 1 } }] }, "unscored or rated high or above"],
  ["critical", { undecided: [{ ...UNDECIDED, severities: { LOW: 1, UNSCORED: 1 } }] }, "unscored or rated critical"],
  ["any", { undecided: [UNDECIDED] }, "1 component with a flaw that could not be judged"],
  ["kev", { unchecked: [{ ...UNCHECKED, reason: "no_data" }] }, "1 unchecked component (no data)"],
  ["high", { unchecked: [UNCHECKED] }, "(version not comparable)"],
  ["stale", { unchecked: [{ ...UNCHECKED, reason: "version_missing" }] }, "(version missing)"],
  ["any", { unchecked: [{ ...UNCHECKED, reason: "unreadable_file" }] }, "(unreadable file)"],
])("--fail-on %s fails on what could not be judged, unless that is allowed: case %#", (condition, more, reason) => {
  expect(failures(outcome(more), [condition])).toEqual([expect.stringContaining(reason)]);
  expect(failures(outcome(more), [condition], { allowUnchecked: true })).toEqual([]);
  expect(failures(outcome(more), [])).toEqual([]);
});
