/** The forms in which Ubuntu, Red Hat, Rocky Linux, Debian and Alpine publish OSV, and in which scanners name packages. */
import { expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { asFiles, component, cve, osvPackage, osvRecord, outcome } from "../support/advisories.ts";
import { coverageOf } from "../support/coverage.ts";
import { buildDataset } from "../support/dataset.ts";

const fix = (release: string, name: string, version: string, rest = {}) =>
  osvPackage(release, name, `introduced 0, fixed ${version}`, rest);
const record = (id: string, numbers: number[], ...affected: object[]) =>
  osvRecord(id, affected, { upstream: numbers.map(cve) });
const ubuntu = (number: number, ...affected: object[]) => record(`UBUNTU-${cve(number)}`, [number], ...affected);
const builds = (binaries: Record<string, string>, availability = "No subscription required") => ({
  ecosystem_specific: {
    availability,
    binaries: Object.entries(binaries).map(([binary_name, binary_version]) => ({ binary_name, binary_version })),
  },
});
const only = (...numbers: number[]) => ({
  database_specific: { cves_map: { cves: numbers.map((number) => ({ id: cve(number) })) } },
});
const kernel = (release: string, source: string, version: string) =>
  fix(
    release,
    source,
    version,
    builds({ [`linux-image-unsigned-${version.replace(/\.\d+(~.*)?$/, "")}-generic`]: version }),
  );
const [FOCAL, JAMMY] = ["Ubuntu:20.04:LTS", "Ubuntu:22.04:LTS"];

const { dataset } = await buildDataset(asFiles([
  coverageOf("Rocky Linux:9"),
  ubuntu(1, fix(JAMMY, "util-linux", "2.37-4ubuntu3", builds({ bsdutils: "1:2.37-4ubuntu3", eject: "2.37-4ubuntu3" }))),
  ubuntu(2, fix(FOCAL, "eject", "2.1-14ubuntu1"), fix(FOCAL, "util-linux", "2.0-1")),
  ubuntu(3, fix(JAMMY, "lvm2", "2.03.11-2ubuntu5", builds({ dmsetup: "2:1.02.175-2ubuntu5" }))),
  ubuntu(4, {
    ...osvPackage(JAMMY, "lvm2", "introduced 0", builds({ dmsetup: "2:1.02.175-2ubuntu6" })),
    versions: ["2.03.11-2ubuntu5", "2.03.11-2ubuntu6"],
  }),
  ubuntu(
    5,
    kernel(JAMMY, "linux", "5.15.0-101.111"),
    kernel(JAMMY, "linux-hwe-6.8", "6.8.0-40.40~22.04.3"),
    kernel(JAMMY, "linux-riscv", "5.15.0-1028.32"),
    kernel(FOCAL, "linux-hwe-5.15", "5.15.0-102.112~20.04.1"),
  ),
  ubuntu(6, fix(FOCAL, "openssl", "1.1.1f-1ubuntu2.20"), fix("Ubuntu:25.10", "openssl", "3.5.3-1ubuntu3")),
  ubuntu(7, fix("Ubuntu:Pro:20.04:LTS", "tidy", "5.6-11+esm1", builds({}, "Available with Ubuntu Pro"))),
  osvRecord("USN-1-1", [
    fix(FOCAL, "emacs", "26.3-2", only(8)),
    fix(JAMMY, "emacs", "27.1-3", only(8, 9)),
    fix(JAMMY, "org-mode", "9.5-2", only(9)),
  ], { upstream: [8, 9].map((number) => `UBUNTU-${cve(number)}`) }),
  record("USN-1-10", [10], fix(FOCAL, "emacs", "26.3-1")),
  osvRecord("LSN-0001-1", [fix("Ubuntu:Pro:20.04:LTS", "linux-aws", "5.4.0-1100.108")], {
    upstream: [`UBUNTU-${cve(11)}`],
  }),

  record("RHSA-2025:1", [20], fix("Red Hat:enterprise_linux:10.0", "kernel-core", "0:6.12.0-55.20.1.el10_0")),
  record("RHSA-2025:2", [20, 21], fix("Red Hat:enterprise_linux:10.1", "kernel-core", "0:6.12.0-124.8.1.el10_1")),
  record("RHSA-2025:3", [22], fix("Red Hat:enterprise_linux_eus:10.0", "kernel-core", "0:6.12.0-55.90.1.el10_0")),
  record("RHSA-2025:4", [23], fix("Red Hat:enterprise_linux:8::baseos", "openssl-libs", "1:1.1.1k-12.el8_9")),
  record("RHSA-2025:5", [24], fix("Red Hat:enterprise_linux:7::server", "sudo", "0:1.8.23-10.el7_9.3")),
  record("RHSA-2025:6", [25], fix("Red Hat:rhel_els:7", "sudo", "0:1.8.23-10.el7_9.4")),

  record("RLSA-2024:1", [30], fix("Rocky Linux:8", "python3", "0:3.6.8-62.el8_10")),
  record("RLSA-2024:2", [30], fix("Rocky Linux:9", "python3.9", "0:3.9.18-3.el9_4.1")),
  record("RLSA-2024:3", [31], fix("Rocky Linux:9", "httpd", "0:2.4.57-11.el9_4")),
  record("RLSA-2024:4", [32], fix("Rocky Linux:9", "perl", "4:5.32.1-481.el9")),
  record("RLSA-2024:5", [33], fix("Rocky Linux:9", "kernel", "0:5.14.0-427.16.1.el9_4")),
  record("RXSA-2024:5", [33], fix("Rocky Linux:9", "kernel", "0:5.14.0-427.16.1.el9_4.cloud.1.0")),

  record(
    `DEBIAN-${cve(40)}`,
    [40],
    fix("Debian:11", "linux", "5.10.218-1"),
    fix("Debian:11", "linux-6.1", "6.1.119-1"),
  ),
  record(`ALPINE-${cve(41)}`, [41], osvPackage("Alpine:v3.20", "openssl", "introduced 3.0.0, fixed 3.3.1-r1")),
]));

test.each([
  ["jammy|bsdutils|1:2.37-4ubuntu2", "1>2.37-4ubuntu3"],
  ["jammy|bsdutils|1:2.37-4ubuntu3", "clear"],
  ["jammy|eject|2.37-4ubuntu2", "1>2.37-4ubuntu3"],
  ["focal|eject|2.1-14", "2>2.1-14ubuntu1"],
  ["jammy|dmsetup|2:1.02.175-2ubuntu4", "3>2.03.11-2ubuntu5 4"],
  ["jammy|dmsetup|2:1.02.167-1ubuntu1", "version_not_comparable"],
  ["jammy|linux-image-5.15.0-91-generic|5.15.0-91.101", "5>5.15.0-101.111"],
  ["jammy|linux-modules-5.15.0-105-generic|5.15.0-105.115", "clear"],
  ["jammy|linux-image-6.8.0-38-generic|6.8.0-38.38~22.04.1", "5>6.8.0-40.40~22.04.3"],
  ["focal|linux-image-5.15.0-91-generic|5.15.0-91.101~20.04.1", "5>5.15.0-102.112~20.04.1"],
  ["focal|linux-image-6.8.0-38-generic|6.8.0-38.38", "no_data"],
  ["focal|openssl|1.1.1f-1ubuntu2.fips.7", "no_data"],
  ["questing|openssl|3.5.3-1ubuntu2", "6>3.5.3-1ubuntu3"],
  ["focal|emacs|26.3-0", "10>26.3-1 8>26.3-2"],
  ["jammy|emacs|27.1-1", "8>27.1-3 9>27.1-3"],
  ["jammy|org-mode|9.5-1", "9>9.5-2"],
  ["focal|linux-aws|5.4.0-1099.107", "no_data"],
  [
    "rhel 10.0|kernel-core|6.12.0-55.9.1.el10_0",
    "20>0:6.12.0-55.20.1.el10_0 21>0:6.12.0-124.8.1.el10_1 22>0:6.12.0-55.90.1.el10_0",
  ],
  ["rhel 10.0|kernel-core|6.12.0-55.20.1.el10_0", "21>0:6.12.0-124.8.1.el10_1 22>0:6.12.0-55.90.1.el10_0"],
  ["rhel 10.1|kernel-core|6.12.0-124.2.1.el10_1", "20>0:6.12.0-124.8.1.el10_1 21>0:6.12.0-124.8.1.el10_1"],
  ["rhel 10.1|kernel-core|6.12.0-120.el10", "20>0:6.12.0-124.8.1.el10_1 21>0:6.12.0-124.8.1.el10_1"],
  ["Red Hat, Inc.|kernel-core|6.12.0-124.8.1.el10_1.x86_64", "clear"],
  ["Red Hat, Inc.|sudo|(none):1.8.23-10.el7_9.3", "25>0:1.8.23-10.el7_9.4"],
  ["rocky|python3|3.9.18-1.el9_3", "unknown_product"],
  ["rocky|kernel-core|5.14.0-362.8.1.el9_3", "33>0:5.14.0-427.16.1.el9_4?"],
  ["rocky|kernel|5.14.0-427.16.1.el9_4", "clear"],
  ["rocky|kernel|5.14.0-427.13.1.el9_4.cloud.1.0", "33>0:5.14.0-427.16.1.el9_4.cloud.1.0"],
  ["Alpine:3.20|libssl3|3.3.0-r2", "41>3.3.1-r1"],
])("%s gives %s", async (text, expected) => {
  expect(await outcome(dataset, text)).toBe(expected);
});

test.each([
  ["deb/ubuntu/bsdutils@2.37-4ubuntu2?distro=ubuntu-22.04&epoch=1", "1>2.37-4ubuntu3"],
  ["deb/ubuntu/bsdutils@1:2.37-4ubuntu2?distro=ubuntu-22.04&upstream=util-linux", "1>2.37-4ubuntu3"],
  [
    "deb/ubuntu/linux-image-5.15.0-91-generic@5.15.0-91.101?distro=ubuntu-22.04&upstream=linux-signed",
    "5>5.15.0-101.111",
  ],
  ["deb/ubuntu/linux-image@6.8.0-38.38?distro=ubuntu-22.04&upstream=linux-signed-hwe-6.8", "5>6.8.0-40.40~22.04.3"],
  ["deb/debian/linux-image@6.1.112-1?distro=debian-11&upstream=linux-signed-6.1-amd64%406.1.112%2B1", "40>6.1.119-1"],
  ["deb/debian/linux-image@5.10.46-4?distro=debian-11&upstream=linux-signed-amd64%405.10.46%2B4", "40>5.10.218-1"],
  ["rpm/redhat/openssl-libs@1.1.1k-9.el8_7?distro=redhat-8.8&epoch=1", "23>1:1.1.1k-12.el8_9"],
  ["rpm/redhat/openssl-libs@1:1.1.1k-12.el8_9?distro=rhel-8.9&upstream=openssl-1.1.1k-12.el8_9.src.rpm", "clear"],
  ["rpm/rocky/python3@3.9.18-1.el9?distro=rocky-9.3&upstream=python3.9-3.9.18-1.el9.src.rpm", "30>0:3.9.18-3.el9_4.1"],
  [
    "rpm/rocky/mod_ssl@2.4.57-5.el9?distro=rocky-9.3&epoch=1&upstream=httpd-2.4.57-5.el9.src.rpm",
    "31>0:2.4.57-11.el9_4",
  ],
  ["rpm/rocky/perl-Errno@1.30-481.el9?distro=rocky-9.4&epoch=0&upstream=perl-5.32.1-481.el9.src.rpm", "clear"],
  ["rpm/rocky/perl-Safe@9.1-480.el9?distro=rocky-9.3&upstream=perl-5.32.1-480.el9.src.rpm", "32>4:5.32.1-481.el9"],
  ["rpm/rocky-linux/httpd@2.4.57-5.el9?distro=rocky-linux-9", "31>0:2.4.57-11.el9_4"],
])("pkg:%s gives %s", async (purl, expected) => {
  expect(await outcome(dataset, "x|x", { purl: `pkg:${purl}` })).toBe(expected);
});

test("a source rpm's version counts when the source's name is also sent", async () => {
  const purl = "pkg:rpm/rocky/perl-Safe@9.1-480.el9?upstream=perl-5.32.1-480.el9.src.rpm";
  expect(await outcome(dataset, "x|x", { purl, source: "perl" })).toBe("32>4:5.32.1-481.el9");
});

test.each([
  ["focal|tidy|5.6-11", "Ubuntu Pro"],
  ["rhel 7|sudo|1.8.23-10.el7_9.3", "Extended Life Cycle Support"],
])("the finding on %s says that its fix needs %s", async (text, subscription) => {
  const { results } = await scanComponents(dataset, [component(text)]);
  expect(results).toMatchObject([{ matched_by: { note: expect.stringContaining(subscription) } }]);
});

test("a clean result on a guessed source package gets a warning", async () => {
  const { results, warnings } = await scanComponents(dataset, [component("rocky|kernel-core|5.14.0-503.11.1.el9_5")]);
  expect({ results, warnings }).toEqual({ results: [], warnings: [expect.stringContaining('Send "source"')] });
});
