import { expect, test } from "vitest";
import { streamsNamed } from "../../../src/sources/advisories/linux_streams.ts";
import { cve, osvPackage, osvRecord, outcome } from "../../support/advisories.ts";
import { buildDataset } from "../../support/dataset.ts";

const open = { releases: { bookworm: { status: "open", urgency: "low" } } };
const vex = (status: object) => ({
  document: { csaf_version: "2.0", publisher: { namespace: "https://www.redhat.com" }, tracking: { id: cve(3) } },
  vulnerabilities: [{ cve: cve(3), product_status: status }],
});

test.each([
  ["Red Hat:enterprise_linux:7::server", ["Red Hat:7"]],
  ["Red Hat:rhel_tus:8.4::baseos", ["Red Hat:8"]],
  ["Red Hat:openshift:4.7::el8", []],
  ["SUSE:Linux Enterprise Server 15", ["SUSE:15.0"]],
  ["SUSE:Linux Enterprise Module for Python 3 15 SP5", ["SUSE:15.5"]],
  ["SUSE:Linux Enterprise Server 11 SP4 LTSS EXTREME CORE", ["SUSE:11.4"]],
  ["SUSE:Linux Enterprise Server LTSS Extended Security 12 SP5", ["SUSE:12.5"]],
  ["SUSE:Linux Enterprise Server 16.0", ["SUSE:16.0"]],
  ["SUSE:Linux Micro 6.1", ["SUSE Micro:6.1"]],
  ["SUSE:Enterprise Storage 7.1", []],
  ["openSUSE:Leap Micro 5.4", ["openSUSE Micro:5.4"]],
  ["Ubuntu:Pro:FIPS:22.04:LTS", []],
])("%s is a stream of %j", (name, spaces) => {
  expect(streamsNamed(name).map(({ space }) => space)).toEqual(spaces);
});

test("one bad record is reported, and the others are read", async () => {
  const { dataset, report } = await buildDataset({
    "tracker.json": { tar: { [cve(1)]: open, [cve(2)]: "lost" } },
    "vex.json": vex({ known_affected: ["nowhere"] }),
  });
  expect(await outcome(dataset, "Debian:12|tar|1.0-1")).toBe("1");
  expect(JSON.stringify(report)).toContain(`tar: ${cve(2)}`);
  expect(JSON.stringify(report)).toContain(`${cve(3)}: nowhere`);
});

test("Ubuntu's priority is carried, a package's own before the record's", async () => {
  const affected = [
    osvPackage("Ubuntu:22.04:LTS", "a", "introduced 0"),
    osvPackage("Ubuntu:22.04:LTS", "b", "introduced 0", { ecosystem_specific: { ubuntu_priority: "negligible" } }),
  ];
  const { dataset } = await buildDataset({
    "record.json": osvRecord(`UBUNTU-${cve(1)}`, affected, { severity: [{ type: "Ubuntu", score: "medium" }] }),
  });
  const ratingOf = (name: string) => dataset.products.rows(`Ubuntu:22.04|${name}`)[0][1][0].rating;
  expect(["a", "b"].map(ratingOf)).toEqual(["medium", "negligible"]);
});
