import fc from "fast-check";
import { expect, test } from "vitest";
import { isoTime, parseTime } from "../../src/base/mod.ts";
import { cveIdOfRank, cveRank, parseCveId, severityOf } from "../../src/model/mod.ts";

test.each([
  ["2024-03-01", "2024-03-01T00:00:00.000Z"],
  ["20240301", "2024-03-01T00:00:00.000Z"],
  ["2024-03-01T08:02Z", "2024-03-01T08:02:00.000Z"],
  ["2024-03-01 08:02:03", "2024-03-01T08:02:03.000Z"],
  ["2024-03-01T08:02:03.123456", "2024-03-01T08:02:03.123Z"],
  ["2024-03-01T00:00:00+0000", "2024-03-01T00:00:00.000Z"],
  ["2024-03-01T02:00:00+02:00", "2024-03-01T00:00:00.000Z"],
  ["2024-03-01T02:00:00 02:00", "2024-03-01T00:00:00.000Z"],
  ["2024-02-29T19:00:00-05", "2024-03-01T00:00:00.000Z"],
])("%s is the moment %s", (text, moment) => {
  expect(parseTime(text)).toBe(Date.parse(moment));
});

test.each(["", "yesterday", "2023-02-29", "2024-13-01", "2024-03-01T25:00", "01/02/2024", "1709251200"])(
  "%j is no time",
  (text) => expect(parseTime(text)).toBeUndefined(),
);

test("any moment survives being written and read", () => {
  const moments = fc.date({ min: new Date("0001-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });
  fc.assert(fc.property(moments, (date) => parseTime(date.toISOString()) === date.getTime()), { seed: 1 });
});

test("an upstream's time is read alike with a zone or with none, whether or not it exists", () => {
  const two = (max: number) => fc.nat(max).map((number) => String(number).padStart(2, "0"));
  fc.assert(
    fc.property(two(99), two(13), two(32), two(24), two(60), two(61), (year, month, day, ...clock) => {
      const text = `20${year}-${month}-${day}T${clock.join(":")}.250`;
      expect([isoTime(text), isoTime(`${text}Z`)]).toEqual(Array(2).fill(isoTime(`${text}+00:00`)));
    }),
    { seed: 2, numRuns: 2000 },
  );
});

test("CVE ids order by year and then number, and survive ranking", () => {
  const ids = ["CVE-1999-0001", "CVE-2021-9999", "CVE-2021-10000", "CVE-2021-1000001", "CVE-2022-0001"];
  expect(ids.map((id) => cveRank(id)!).sort((a, b) => a - b).map(cveIdOfRank)).toEqual(ids);
  expect([" cve-2014-0160 ", "CVE-2014-160", "CVE-2014-0160x"].map(parseCveId)).toEqual([
    "CVE-2014-0160",
    undefined,
    undefined,
  ]);
});

test.each([
  [10, "2.0", "HIGH"],
  [0, "2.0", "LOW"],
  [9, "3.1", "CRITICAL"],
  [8.9, "4.0", "HIGH"],
  [4, "3.0", "MEDIUM"],
  [0.1, "3.1", "LOW"],
  [0, "3.1", "NONE"],
  [null, "", "NONE"],
])("a score of %s under CVSS %s is %s", (score, version, severity) => {
  expect(severityOf(score, version)).toBe(severity);
});
