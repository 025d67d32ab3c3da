import { expect, test } from "vitest";
import { packageOf } from "../../src/inventory/mod.ts";
import { ReleaseHints, verdictOn } from "../../src/match/mod.ts";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { asFiles, cnaRecord, component, cve, osvPackage, osvRecord } from "../support/advisories.ts";
import { coverageOf } from "../support/coverage.ts";
import { buildDataset } from "../support/dataset.ts";

const debian = (release, fix) => osvPackage(`Debian:${release}`, "a", `introduced 0, fixed ${fix}`);
const { dataset } = await buildDataset(asFiles([
  coverageOf("Debian:11", "Debian:12", "Debian:13"),
  osvRecord("GHSA-1", [osvPackage("npm", "a", "introduced 1.0.0, fixed 1.2.0")], { aliases: [cve(1)] }),
  cnaRecord(cve(2), "Acme:Widget", [{ version: "See the bulletin" }]),
  osvRecord(cve(3), [debian(11, "1-1+deb11u9"), debian(12, "1-2"), debian(13, "1-3")]),
]));

const verdict = (text, id, index = dataset.products) =>
  verdictOn(packageOf(component(text)), id, { index, hints: new ReleaseHints() });

test.each([
  ["npm|a|1.1.0", cve(1), {
    kind: "affected",
    fixedIn: "1.2.0",
    evidence: { source: "osv", name: "a", version: "1.1.0", advisory: "GHSA-1", range: { fixed: "1.2.0" } },
  }],
  ["npm|a|1.1.0", "GHSA-1", { kind: "affected" }],
  ["npm|a|1.2.0", cve(1), { kind: "clear", evidence: [{ source: "osv", name: "a", version: "1.2.0" }] }],
  ["npm|a|1.1.0", cve(2), { kind: "clear", evidence: [{ source: "", name: "a" }] }],
  ["Acme|Widget|1", cve(2), { kind: "undecided", evidence: [{ source: "cna", name: "acme:widget" }] }],
  ["PyPI|a|1", cve(1), { kind: "undecided", cause: { reason: "no_data" } }],
])("the verdict on %s for %s comes with its evidence", (text, id, expected) => {
  expect(verdict(text, id)).toMatchObject(expected);
});

const HOLDS = { ranges: [{ fixed: "2.0.0" }] };
const MISSES = { ranges: [{ fixed: "0.1.0" }] };

test.each([
  ["an unknown source alone", [{ source: "newer", ...MISSES }], "undecided"],
  ["only unknown members", [{ source: "osv", builds: ["1"] }], "undecided"],
  ["an unknown bound", [{ source: "osv", ranges: [{ below: "0.1.0" }] }], "undecided"],
  [
    "an unknown source beside one that clears",
    [{ source: "newer", ...HOLDS }, { source: "osv", ...MISSES }],
    "undecided",
  ],
  ["an unknown source beside one that convicts", [{ source: "newer" }, { source: "osv", ...HOLDS }], "affected"],
  ["an unknown source beside the site's clear", [{ source: "newer", ...HOLDS }, { source: "site" }], "clear"],
  ["an unknown source beside the site's range", [{ source: "newer" }, { source: "site", ...HOLDS }], "affected"],
])("a newer builder's claim with %s", (_, claims, kind) => {
  const index = new Proxy(dataset.products, {
    get: (real, name) => name === "rows" ? () => [[cve(1), claims]] : real[name].bind?.(real) ?? real[name],
  });
  expect(verdict("npm|a|1.0.0", cve(1), index).kind).toBe(kind);
});

test.each([
  [["base-files|12.4+deb12u11", "a|1-1+deb11u1"], "Debian:12"],
  [["base-files|13.8", "a|1-1"], "Debian:13"],
  [["b|1-1+deb11u1", "a|1-1"], "Debian:11"],
])("the packages %j are judged as %s, and a warning says how to set the release", async (packages, source) => {
  const { results, warnings } = await scanComponents(dataset, packages.map((text) => component(`deb|${text}`)));
  expect(results).toMatchObject([{ matched_by: { source } }]);
  expect(warnings).toEqual([expect.stringContaining("--distro")]);
});
