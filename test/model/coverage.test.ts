import { expect, test } from "vitest";
import { coverageLevel, missingNvdYears, yearsInWords } from "../../src/model/mod.ts";

const spaces = new Map([
  ["npm", { records: 1, errata: 0 }],
  ["PyPI", { records: 9000, errata: 0 }],
  ["Go", { records: 0, errata: 0 }],
  ["Debian:12", { records: 13_000, errata: 400 }],
  ["Debian:10", { records: 26, errata: 5000 }],
  ["AlmaLinux:9", { records: 0, errata: 20_000 }],
  ["Rocky Linux:9", { records: 0, errata: 3 }],
]);

test.each([
  ["npm", "thin"],
  ["PyPI", "full"],
  ["Go", "none"],
  ["Maven", "none"],
  ["Debian:12", "full"],
  ["Debian:10", "thin"],
  ["AlmaLinux:9", "full"],
  ["Rocky Linux:9", "thin"],
])("the coverage of %s is %s", (space, level) => expect(coverageLevel(spaces, space)).toBe(level));

test("a year of NVD is missing if it has few records, and the present year is judged by how far it has come", () => {
  const years = Object.fromEntries(Array.from({ length: 26 }, (_, at) => [1999 + at, 20_000]));
  expect(missingNvdYears(years, Date.UTC(2025, 0, 20))).toEqual([]);
  const missing = missingNvdYears({ ...years, 2010: 0, 2019: 52, 2020: 163, 2025: 900 }, Date.UTC(2025, 8));
  expect(yearsInWords(missing)).toBe("2010, 2019 to 2020, 2025");
});
