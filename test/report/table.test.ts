import fc from "fast-check";
import { expect, test } from "vitest";
import { warningsForTable } from "../../src/report/mod.ts";
import { finding, MALICIOUS, matched_by, outcome, print, UNCHECKED, UNDECIDED } from "./support.ts";

const many = (length, make) => Array.from({ length }, (_, n) => make(n));
const flaws = (from, length, more) => many(length, (n) => finding({ cve_id: `CVE-2024-${from + n}`, ...more }));
const upgrade = (slug, upgrade_to) => ({ slug, version: "1.0", upgrade_to, unfixed: 0 });

const SYSTEM = outcome({
  results: [
    ...flaws(1000, 1, { slug: "zlib1g", source_package: "zlib", cisa_kev: true, patched_in: "" }),
    ...flaws(2000, 5, { slug: "linux-libc-dev", source_package: "linux", cisa_kev: true }),
    ...flaws(2000, 1, { slug: "linux-image-6.1.0-18-amd64", source_package: "linux", cisa_kev: true }),
    ...["libssl3", "openssl"].flatMap((slug) => flaws(3000, 12, { slug, source_package: "openssl" })),
    ...flaws(4000, 30, { slug: "tar", source_package: "tar", patched_in: "", distro_rating: "unimportant" }),
    ...flaws(5000, 40, { slug: "perl", source_package: "perl", patched_in: "", severity: "CRITICAL" }),
  ],
  advisories: [MALICIOUS],
  upgrades: ["libssl3", "openssl", "linux-image-6.1.0-18-amd64"].map((slug) => upgrade(slug, "2.0")),
});

test("a long table has the urgent first, a row for each source package, and a count of what it folded", () => {
  const text = print("table", SYSTEM);
  expect(text.match(/(?:CVE|MAL)-\S+/g).slice(0, 4)).toEqual([
    "MAL-1",
    "CVE-2024-1000",
    "CVE-2024-2000",
    "CVE-2024-3000",
  ]);
  expect(text).toMatch(/^b +3 +remove it /m);
  expect(text).toMatch(/^openssl \(2 packages\) +1\.0 +2\.0 +12 +HIGH +0$/m);
  expect(text).toContain("... and 5 more, which --all lists.");
  expect(text).toContain([
    "  5 findings of the kernel, on its headers and tools (5 high; 5 in KEV)",
    "  30 findings that the distribution rates unimportant (30 high)",
    "  40 findings with no fix (40 critical)",
  ].join("\n"));
  expect(text).not.toMatch(/perl|linux-libc-dev/);
});

test("--all prints every row", () => {
  const text = print("table", SYSTEM, { all: true });
  expect(text.match(/(?:CVE|MAL)-\S+/g)).toHaveLength(SYSTEM.results.length + 1);
  expect(text).not.toContain("--all");
});

test("any scan's table fits in 100 lines with its warnings", () => {
  const size = fc.constantFrom(0, 3, 20, 21, 200);
  const reasons = ["no_data", "unknown_product", "version_missing", "version_not_comparable", "unreadable_file"];
  fc.assert(
    fc.property(size, size, size, fc.boolean(), (findings, unjudged, warnings, cisa_kev) => {
      const result = outcome({
        results: many(
          findings,
          (n) => finding({ slug: `p${n}`, cisa_kev, matched_by: { ...matched_by, guesses: [`a${n}`, `b${n}`] } }),
        )
          .concat(findings > 20 ? SYSTEM.results : []),
        undecided: many(unjudged, (n) => ({ ...UNDECIDED, slug: `u${n}` })),
        unchecked: many(unjudged, (n) => ({ ...UNCHECKED, reason: reasons[n % 5] })),
        warnings: many(warnings, String),
      });
      expect(print("table", result).split("\n").length + warningsForTable({ outcome: result }).length).toBeLessThan(
        100,
      );
    }),
    { seed: 1, numRuns: 60 },
  );
});
