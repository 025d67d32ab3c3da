import { expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { asFiles, component, cve, osvPackage, osvRecord, outcome, secdbFile } from "../support/advisories.ts";
import { coverageOf } from "../support/coverage.ts";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, nvdCve, nvdFeed } from "../support/fixtures.ts";

const fix = (release: string, name: string, version: string, rest = {}) =>
  osvPackage(release, name, `introduced 0, fixed ${version}`, rest);
const erratum = (id: string, numbers: number[], affected: object[]) =>
  osvRecord(id, affected, { related: numbers.map(cve) });

const { dataset } = await buildDataset({
  ...asFiles([
    coverageOf("Debian:11", "Debian:12", "Debian:13"),
    osvRecord(cve(1), [
      fix("Debian:11", "ssh", "1:8.4-5+deb11u3"),
      fix("Debian:12", "ssh", "1:9.2-2+deb12u3"),
      fix("Debian:13", "ssh", "1:9.7-7"),
    ]),
    osvRecord(`DEBIAN-${cve(2)}`, [
      osvPackage("Debian:12", "zlib", "introduced 0", { ecosystem_specific: { urgency: "unimportant" } }),
    ]),
    osvRecord(cve(3), [fix("Debian:12", "lvm2", "2.03.16-3"), fix("Debian:12", "util-linux", "2.38-5+deb12u1")]),
    osvRecord(cve(4), [fix("Debian:12", "linux", "6.1.90-1"), fix("Debian:11", "old", "1.0-1")]),
    erratum("DSA-1-2", [1], [fix("Debian:12", "ssh", "1:9.2-2+deb12u4")]),
    erratum("DLA-1-1", [1, 5], [fix("Debian:10", "ssh", "1:7.9-10+deb10u4")]),
    erratum("ALSA-1", [10], [fix("AlmaLinux:9", "openssl-libs", "1:3.0.7-28.el9_4")]),
    erratum("ALSA-2", [11], [fix("AlmaLinux:9", "nodejs", "1:18.20.4-1.module_el9.4.0+1")]),
    erratum("ALSA-3", [11], [fix("AlmaLinux:9", "nodejs", "1:20.16.0-1.module_el9.4.0+2")]),
    erratum("ALBA-4", [], [fix("AlmaLinux:9", "openssl-libs", "1:4.0-1.el9")]),
    osvRecord("RLSA-1", [fix("Rocky Linux:8", "openssl", "1:1.1.1k-12.el8_9")], { upstream: [cve(12)] }),
    osvRecord("USN-1-1", [fix("Ubuntu:Pro:FIPS:22.04:LTS", "curl", "9.0-1")], { upstream: [cve(14)] }),
    osvRecord(`UBUNTU-${cve(13)}`, [
      osvPackage("Ubuntu:22.04:LTS", "curl", "introduced 0"),
      fix("Ubuntu:Pro:22.04:LTS", "curl", "7.81-1ubuntu1.9+esm1", {
        ecosystem_specific: { binaries: [{ binary_name: "libcurl4", binary_version: "7.81-1ubuntu1.9+esm1" }] },
      }),
    ]),
    secdbFile("v3.16", {
      zlib: { "1.2.12-r2": [`${cve(20)} XSA-1`], "0": [cve(21)] },
      openssl: { "1.1.1t-r0": [cve(22), "CVE-????-????? TS-7"] },
    }),
    secdbFile("v3.17", { openssl: { "3.0.8-r0": [cve(22)] } }),
  ]),
  "nvd.json": nvdFeed([
    nvdCve(cve(1), { matches: [cpeMatch("openbsd:ssh", { versionEndExcluding: "9.8" })] }),
    nvdCve(cve(6), { matches: [cpeMatch("openbsd:ssh", { versionEndExcluding: "9.9" })] }),
    nvdCve(cve(7), { matches: [cpeMatch("redhat:keycloak", { versionEndExcluding: "23.0" })] }),
  ]),
  Packages: [
    "Package: ssh-client\nSource: ssh\nVersion: 1:9.2-2+deb12u5",
    "Package: dmsetup\nSource: lvm2 (2.03.16-2)\nVersion: 2:1.02.185-2",
    "Package: bsdutils\nSource: util-linux (2.38-5+deb12u3)\nVersion: 1:2.38-5+deb12u3\n",
  ].join("\n\n"),
});

test.each([
  ["Debian:12|ssh|1:9.2-2+deb12u2", "1>1:9.2-2+deb12u3"],
  ["Debian:12|ssh|1:9.2-2+deb12u3", "clear"],
  ["Debian GNU/Linux 12 (bookworm)|ssh|1:9.2-2", "1>1:9.2-2+deb12u3"],
  ["debian|ssh|1:8.4-5+deb11u1", "1>1:8.4-5+deb11u3"],
  ["dpkg|ssh-client:amd64|1:9.2-2+deb12u1+b1", "1>1:9.2-2+deb12u3"],
  ["Debian SSH Maintainers <ssh@example.org>|ssh|1:9.2-2+deb12u3", "clear"],
  ["openbsd|ssh|1:9.2-2+deb12u3", "clear"],
  ["|ssh|1:9.2-2+deb12u3", "clear"],
  ["debian|ssh|1:9.2-2", "1>1:9.2-2+deb12u3?"],
  ["debian|ssh|1:9.9-1", "clear"],
  ["debian|ssh|1:7.9-10+deb10u2", "1>1:7.9-10+deb10u4 5>1:7.9-10+deb10u4"],
  ["Debian:12|zlib|1:1.3-1", "2"],
  ["Debian:12|bsdutils|1:2.38-5", "3>2.38-5+deb12u1"],
  ["Debian:12|dmsetup|2:1.02.185-2", "3>2.03.16-3"],
  ["Debian:12|dmsetup|2:1.02.185-3", "clear"],
  ["Debian:12|dmsetup|2:1.02.175-2", "version_not_comparable"],
  ["Debian:12|linux-image-6.1.0-18-amd64|6.1.76-1", "4>6.1.90-1"],
  ["Debian:12|old|0.1-1", "clear"],
  ["Debian:10|old|0.1-1", "no_data"],
  ["Debian:12|kubectl|1.30-1", "unknown_product"],
  ["Debian:12|ssh|unknown", "version_not_comparable"],
  ["Debian:14|ssh|1:9.2-2", "no_data"],
  ["AlmaLinux:9|openssl-libs|1:3.0.7-27.el9.x86_64", "10>1:3.0.7-28.el9_4"],
  ["almalinux|openssl-libs|3.0.7-27.el9", "10>1:3.0.7-28.el9_4?"],
  ["almalinux|openssl-libs|3.0.7-28.el9_4", "clear"],
  ["rpm|openssl-libs|1:3.0.7-27.el9", "10>1:3.0.7-28.el9_4?"],
  ["AlmaLinux:9|nodejs|1:18.20.4-1.module_el9.4.0+1", "clear"],
  ["AlmaLinux:9|nodejs|1:20.16.0-0.module_el9.4.0+1", "11>1:20.16.0-1.module_el9.4.0+2"],
  ["rocky|openssl|1:1.1.1k-9.el8", "12>1:1.1.1k-12.el8_9"],
  ["Red Hat, Inc.|openssl-libs|1:3.0.7-27.el9", "no_data"],
  ["Red Hat|keycloak|22.0", "7>23.0"],
  ["Ubuntu:22.04|libcurl4|7.81-1ubuntu1.9", "13>7.81-1ubuntu1.9+esm1"],
  ["jammy|curl|7.81-1ubuntu1.9+esm1", "clear"],
  ["deb|ssh|1:8.2-4ubuntu0.20.04.1", "no_data"],
  ["Alpine:v3.16|zlib|1.2.12-r1", "20>1.2.12-r2"],
  ["alpine 3.16.2|libssl1.1|1.1.1s-r0", "22>1.1.1t-r0 TS-7>1.1.1t-r0"],
  ["Alpine:3.16|zlib-dev|1.2.12-r1", "20>1.2.12-r2?"],
  ["apk|openssl|3.0.7-r0", "22>3.0.8-r0?"],
  ["Fedora|openssl|3.0.7-1.fc38", "no_data"],
])("%s gives %s", async (text, expected) => {
  expect(await outcome(dataset, text)).toBe(expected);
});

test.each([
  ["deb|ssh|1:9.2-2", { distro: "debian-12.11" }, "1>1:9.2-2+deb12u3"],
  ["deb|ssh|1:8.4-5+deb11u3", { distro: "bookworm" }, "1>1:9.2-2+deb12u3"],
  ["deb|ssh|1:9.2-2", { distro: "plan9" }, "no_data"],
  ["Debian:12|dmsetup|2:1.02.175-2", { source: "lvm2", source_version: "2.03.11-2" }, "3>2.03.16-3"],
  ["Debian:12|bsdutils|1:2.38-5", { source: "util-linux" }, "3>2.38-5+deb12u1"],
  ["Debian:12|dmsetup|2:1.02.185-2", { source: "lvm2" }, "3>2.03.16-3"],
  ["Debian:12|dmsetup|2:1.02.175-2", { source: "lvm2" }, "version_not_comparable"],
  ["Debian:12|unlisted|2:1.02.185-2", { source: "lvm2" }, "version_not_comparable"],
  ["Debian:12|unlisted|2.03.16-2", { source: "lvm2" }, "3>2.03.16-3"],
  ["rocky|openssl-libs|1:1.1.1k-9.el8", { source: "openssl" }, "12>1:1.1.1k-12.el8_9"],
  ["x|x", { purl: "pkg:deb/debian/sshd@9.2-2+deb12u3?epoch=1&upstream=ssh" }, "clear"],
  ["x|x", { purl: "pkg:deb/debian/ssh@9.2-2+deb12u3" }, "clear"],
  ["x|x", { purl: "pkg:deb/debian/lib@7-1?distro=debian-12&upstream=lvm2%402.03.16-2" }, "3>2.03.16-3"],
  ["x|x", { purl: "pkg:alpine/zlib@1.2.12-r1?distro=alpine-3.16.2" }, "20>1.2.12-r2"],
  ["x|x", { purl: "pkg:apk/alpine/zlib@1.2.12-r1?distro=3.16.2" }, "20>1.2.12-r2"],
])("%s with %j gives %s", async (text, members, expected) => {
  expect(await outcome(dataset, text, members)).toBe(expected);
});

test("an extended stream's erratum is not applied to a later minor release", async () => {
  const { dataset } = await buildDataset(asFiles([
    osvRecord("RHSA-2024:1", [fix("Red Hat:enterprise_linux:9::baseos", "curl", "0:7.76-29.el9_4")], {
      upstream: [cve(1)],
    }),
    osvRecord("RHSA-2024:2", [fix("Red Hat:rhel_eus:9.2::baseos", "curl", "0:7.76-99.el9_2")], { upstream: [cve(2)] }),
  ]));
  expect(await outcome(dataset, "Red Hat Enterprise Linux 9.4|curl|7.76-26.el9")).toBe("1>0:7.76-29.el9_4");
});

test("a package with no mark takes the release of the others, and says so", async () => {
  const { results, warnings } = await scanComponents(dataset, [
    component("dpkg|ssh|1:8.0-1"),
    component("dpkg|x|1-1+deb12u1"),
  ]);
  expect(results).toMatchObject([{
    matched_by: { source: "Debian:12", guesses: [expect.stringContaining("Debian 12")] },
  }]);
  expect(warnings).toEqual([expect.stringContaining("distro")]);
});

test("a release with errata alone gets one warning", async () => {
  const { warnings } = await scanComponents(
    dataset,
    ["1:7.9-10+deb10u2", "1:7.9-10+deb10u4"].map((each) => component(`deb|ssh|${each}`)),
  );
  expect(warnings).toEqual([expect.stringContaining("Debian 10 have ended")]);
});

test("a finding carries the distribution's remark", async () => {
  const { results } = await scanComponents(dataset, [component("Debian:12|zlib|1:1.3-1")]);
  expect(results[0].matched_by).toMatchObject({ range: "all versions", note: expect.stringContaining("unimportant") });
});
