import { expect, test } from "vitest";
import { buildDataset } from "../../support/dataset.ts";
import { nvdCve, nvdFeed } from "../../support/fixtures.ts";

const affected = [{ affectedData: [{ vendor: "n/a" }, { vendor: "Red Hat" }, { vendor: "Acme" }] }];

const CASES = [
  [{ sourceIdentifier: "psirt@us.ibm.com" }, "A server leaks.", "IBM"],
  [{ sourceIdentifier: "security@apache.org" }, "Apache Widget leaks.", "Apache"],
  [{ sourceIdentifier: "416baaa9-dc9f-4396-8d5f-8c081fb06d67" }, "In the Linux kernel, a driver leaks.", "Linux"],
  [{ sourceIdentifier: "talos-cna@cisco.com" }, "Another firm's router leaks.", ""],
  [{ sourceIdentifier: "secalert@redhat.com" }, "A library that Red Hat ships leaks.", ""],
  [{ sourceIdentifier: "cve@mitre.org", affected }, "A widget leaks.", "Acme"],
] as const;

test("a record that lists no product takes its vendor from its CNA, unless that reports others' flaws", async () => {
  const id = (at: number) => `CVE-2026-${1000 + at}`;
  const records = CASES.map(([members, description], at) => ({ ...nvdCve(id(at), { description }), ...members }));
  const { cve } = await buildDataset({ "nvd.json": nvdFeed(records) });
  expect(CASES.map((_, at) => cve(id(at)).vendor)).toEqual(CASES.map(([, , vendor]) => vendor));
  expect(cve(id(0)).backfilled_fields).toContain("vendor");
});
