import { expect, test } from "vitest";
import { asFiles, cve, osvPackage, osvRecord, outcome } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";

const flaw = (number: number, source: string) =>
  osvRecord(cve(number), [osvPackage("Debian:11", source, "introduced 0, fixed 2.0-1")]);

const { dataset } = await buildDataset({
  ...asFiles([flaw(1, "opentls"), flaw(2, "snake3.9"), flaw(3, "volumes")]),
  Packages: "Package: libtls3\nSource: opentls\nVersion: 3.0-1\n\n" +
    "Package: libmapper2\nSource: volumes (2.3-1)\nVersion: 2:1.2-1\n",
});

test.each([
  ["libtls1.1", "1>2.0-1?"],
  ["libtls3t64", "1>2.0-1?"],
  ["libsnake3.9-minimal", "2>2.0-1?"],
  ["libmapper1", "no_data"],
])("%s, which no index has, gives %s", async (name, expected) => {
  expect(await outcome(dataset, `debian 11|${name}|1.1-1`)).toBe(expected);
});
