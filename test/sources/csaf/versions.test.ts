import fc from "fast-check";
import { expect, test } from "vitest";
import { compareNumbers, firmwareNumbers } from "../../../src/naming/mod.ts";
import { readVersions, withFixes } from "../../../src/sources/csaf/versions.ts";

test.each([
  ["vers:all/*", { ranges: [{}] }],
  ["vers:intdot/>=3.1.0|<3.1.2", { ranges: [{ from: "3.1.0", fixed: "3.1.2" }] }],
  [">=V7.80<V9.40", { ranges: [{ from: "7.80", fixed: "9.40" }] }],
  ["<v34.014_v33.017", { ranges: [{ fixed: "33.017" }, { from: "34", fixed: "34.014" }] }],
  ["28  - 32", { ranges: [{ from: "28", through: "32.*" }] }],
  ["8.x", { ranges: [{ from: "8", through: "8.*" }] }],
  ["2.1.0 | v.2.1.1", { versions: ["2.1.0", "2.1.1"] }],
  ["5.011 | < 8.011", { ranges: [{ from: "5.011", fixed: "8.011" }] }],
  ["2.4 and prior", { ranges: [{ through: "2.4" }] }],
  ["<V4.3_only_with_chip_X", { ranges: [{ fixed: "4.3" }], note: "Affected: <V4.3 only with chip X" }],
  ["<April/17/2023", { words: ["<April/17/2023"] }],
])("%s is read", (text, expected) => expect(readVersions(text)).toEqual(expected));

test("a fix from a remediation ends a range, unless it is of another numbering or the range is all versions", () => {
  expect(withFixes(readVersions("V28"), ["32.016", "33.015"]).ranges)
    .toEqual([{ from: "28", fixed: "32.016" }, { from: "33", fixed: "33.015" }]);
  expect(withFixes(readVersions("<= 2.4"), ["2.3", "2023.1"]).ranges).toEqual([{ through: "2.4" }]);
  expect(withFixes(readVersions("vers:all/*"), ["2.0"]).ranges).toEqual([{}]);
});

test.each([
  ["V17", "V17 Update 3", "V17_Upd4", "V17.0.0.5", "V17 SP1", "V17.1"],
  ["2020", "2020 P01", "2020 R2", "2020 R2 P01", "2020 R2 SP1"],
  ["MX-V4.1.1.24", "4.7.2.35", "MX-V4.7.2.35-r1"],
  ["1.095A", "1.095Z", "1.106L"],
])("%s is the oldest of an ordered list", (...versions) => {
  const numbers = versions.map((version) => firmwareNumbers(version)!);
  for (let at = 1; at < numbers.length; at++) expect(compareNumbers(numbers[at - 1]!, numbers[at]!)).toBe(-1);
});

test("any text gives versions or is kept as words, and never reads as nothing affected", () => {
  const piece = fc.constantFrom("<", ">=", "|", "V", "1", "2.0", ".x", "_", " - ", "with ", "(", ")", "SP", "*", ",");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 10 }), (pieces) => {
      const { ranges = [], versions = [], words = [] } = withFixes(readVersions(pieces.join("")), ["2.5"]);
      return ranges.length + versions.length + words.length > 0;
    }),
    { seed: 16, numRuns: 2000 },
  );
});
