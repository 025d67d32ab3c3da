/** Red Hat's VEX and extended streams, module streams, Rocky Linux's epochs, and SUSE. */
import { expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { asFiles, component, cve, osvPackage, osvRecord, outcome } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";

const fix = (stream: string, name: string, version: string, rest = {}) =>
  osvPackage(stream, name, `introduced 0, fixed ${version}`, rest);
const erratum = (id: string, number: number, affected: object[], summary = "security update") =>
  osvRecord(id, affected, { related: [cve(number)], summary });
const binaries = (versions: object) => ({ ecosystem_specific: { binaries: [versions] } });
const [EL8, EL9] = ["Red Hat:enterprise_linux:8::appstream", "Red Hat:enterprise_linux:9::baseos"];

/** Each product is `[status, stream, package, reason]`, as a CPE's tail and a purl's, or for SUSE as two names. */
function vex(host: "redhat" | "suse", number: number, products: string[][]) {
  const named = (id: string, text: string, helper: object) => (
    { product_id: id, name: text, product_identification_helper: host === "redhat" ? helper : {} }
  );
  const product_status = {};
  for (const [at, [status]] of products.entries()) (product_status[status] ??= []).push(`${at}`);
  return {
    document: {
      category: "csaf_vex",
      csaf_version: "2.0",
      publisher: { namespace: `https://www.${host}.com` },
      tracking: { id: cve(number), current_release_date: "2024-03-01T00:00:00Z" },
    },
    product_tree: {
      full_product_names: products.flatMap(([, stream, rpm], at) => [
        named(`host${at}`, stream, { cpe: `cpe:/o:redhat:${stream}` }),
        named(`part${at}`, rpm, { purl: `pkg:rpm/redhat/${rpm}` }),
      ]),
      relationships: products.map((_, at) => ({
        full_product_name: { product_id: `${at}` },
        product_reference: `part${at}`,
        relates_to_product_reference: `host${at}`,
      })),
    },
    vulnerabilities: [{
      cve: cve(number),
      product_status,
      threats: [{ category: "impact", details: "Moderate" }],
      remediations: products.flatMap(([, , , details], at) =>
        details ? { category: "no_fix_planned", details, product_ids: [`${at}`] } : []
      ),
    }],
  };
}

const { dataset } = await buildDataset(asFiles([
  erratum("RHSA-1", 1, [fix(EL9, "ssh", "0:8.7-38.el9_4.1")]),
  erratum(
    "RHSA-2",
    1,
    ["eus", "e4s"].map((kind) => fix(`Red Hat:rhel_${kind}:9.2::baseos`, "ssh", "0:8.7-30.el9_2.4")),
  ),
  erratum("RHSA-3", 2, [fix(EL9, "tls", "0:3.7.6-23.el9_3.4"), fix(EL9, "tls", "0:3.8.3-4.el9_4")]),
  erratum("RHSA-4", 3, [fix(EL8, "php", "0:7.2.24-2.module+el8.8.0+1")], "php:7.2 security update"),
  erratum("RHSA-5", 3, [fix(EL8, "php", "0:7.4.33-2.module+el8.9.0+2")], "php:7.4 security update"),
  erratum("RHSA-6", 4, [fix(EL8, "runc", "1:1.1.12-1.module+el8.9.0+3")], "tools:4.0 security update"),
  erratum("RHSA-7", 4, [fix(EL8, "runc", "1:1.1.14-1.module+el8.9.0+4")], "tools:rhel8 security update"),
  erratum("RHSA-8", 6, [fix(EL8, "tiff", "0:4.0.9-32.el8_10")]),
  vex("redhat", 5, [
    ["known_affected", "enterprise_linux:9", "xml?arch=src", "Will not fix"],
    ["known_not_affected", "enterprise_linux:9", "xml-doc"],
    ["known_affected", "openshift:4", "ssh?arch=src"],
  ]),
  vex("redhat", 6, [["known_affected", "enterprise_linux:8", "tiff?arch=src", "Fix deferred"]]),
  vex("redhat", 7, [
    ["fixed", "enterprise_linux:9::baseos", "xml@2.9-6.el9?arch=src"],
    ["fixed", "enterprise_linux:9::baseos", "libxml@2.9-6.el9?arch=x86_64"],
    ["known_not_affected", "enterprise_linux:9::baseos", "ssh@9.9-1.el9?arch=x86_64"],
  ]),
  vex("redhat", 8, [["known_affected", "enterprise_linux:8", "php?arch=src&rpmmod=php:8.0"]]),
  vex("redhat", 9, [["under_investigation", "enterprise_linux:9", "new?arch=src"]]),
  erratum("RHSA-9", 12, [fix("Red Hat:rhel_eus:9.2::baseos", "db-server", "0:13.1-2.el9_2")]),
  vex("redhat", 12, [
    ["fixed", "rhel_eus:9.2::baseos", "db@13.1-2.el9_2?arch=src"],
    ["known_affected", "enterprise_linux:9", "db?arch=src", "Will not fix"],
    ["known_affected", "enterprise_linux:9", "dbi?upstream=db"],
  ]),
  vex("redhat", 13, [
    ["fixed", "enterprise_linux:9::baseos", "linux@5.14-9.el9_4?arch=src&epoch=1"],
    ["fixed", "enterprise_linux:9::baseos", "linux-rt-core@5.14-9.el9_4?epoch=0&upstream=linux"],
    ["fixed", "enterprise_linux:9::baseos", "linux-bpf@7.3-9.el9_4?upstream=linux"],
  ]),
  vex("redhat", 14, [
    ["known_affected", "enterprise_linux:9", "linux-rt?arch=src"],
    ["known_affected", "enterprise_linux:9", "linux-rt-core?upstream=linux-rt"],
  ]),
  erratum("RHSA-10", 15, [
    fix("Red Hat:rhel_e4s:9.0::baseos", "sshd", "0:8.7-12.el9_0.1"),
    fix(EL9, "sshd", "0:8.7-38.el9_4.1"),
  ]),
  erratum("RHSA-11", 16, [fix(EL9, "sshd", "0:8.7-34.el9_3.3")]),
  erratum("RLSA-3", 16, [fix("Rocky Linux:9", "sshd", "0:8.7-34.el9_3.2")]),
  erratum("RLSA-1", 10, [fix("Rocky Linux:8", "bind", "2:9.11.26-4.el8_4")], "Important: bind security update"),
  erratum("RXSA-2", 11, [fix("Rocky Linux:8", "kernel", "0:4.18.0-9.el8_4.cloud.1")]),
  erratum("SUSE-SU-1", 20, [
    fix(
      "SUSE:Linux Enterprise Module for Basesystem 15 SP5",
      "ssl-1_1",
      "1.1-150500.7.1",
      binaries({ libssl: "1.1-150500.7.1" }),
    ),
    fix(
      "SUSE:Linux Enterprise Server 15 SP4-LTSS",
      "ssl-1_1",
      "1.1-150400.9.1",
      binaries({ libssl: "1.1-150400.9.1" }),
    ),
    fix("SUSE:Linux Enterprise Micro 5.5", "ssl-1_1", "1.1-150500.8.1"),
    fix("SUSE:Manager Server 4.3", "ssl-1_1", "9-1.1"),
    fix("openSUSE:Leap 15.5", "ssl-1_1", "1.1-150500.7.1"),
    fix("openSUSE:Tumbleweed", "ssl-1_1", "3.0-1.1"),
  ]),
  erratum("SUSE-SU-2", 21, [fix("SUSE:Linux Enterprise Module for Web and Scripting 12", "php", "7.4-1.5.1")]),
  vex("suse", 22, [
    ["known_affected", "SUSE Linux Enterprise Server 15 SP6", "libpng16-16"],
    ["recommended", "SUSE Linux Enterprise Server 15 SP5", "libpng16-16-1.6.34-3.9.1"],
    ["first_fixed", "SUSE Linux Enterprise Server 15 SP5", "libpng16-16-1.6.34-3.20.1"],
    ["first_fixed", "SUSE Linux Enterprise Server 15 SP5", "libpng12-0-1.2.57-3.2.1"],
  ]),
]));

test.each([
  ["rhel 9.2|ssh|0:8.7-30.el9_2.3", "1>0:8.7-30.el9_2.4"],
  ["rhel 9.2|ssh|0:8.7-30.el9_2.4", "clear"],
  ["rhel 9.2|ssh|0:8.7-28.el9", "1>0:8.7-38.el9_4.1"],
  ["rhel 9.3|ssh|0:8.7-34.el9_3.3", "1>0:8.7-38.el9_4.1"],
  ["rhel 9.3|ssh|0:8.7-30.el9_2.3", "1>0:8.7-38.el9_4.1"],
  ["rhel 9|tls|0:3.7.6-23.el9_3.4", "clear"],
  ["rhel 9|tls|0:3.8.3-1.el9", "2>0:3.8.3-4.el9_4"],
  ["rhel 8|php|0:7.2.24-2.module+el8.8.0+1", "clear"],
  ["rhel 8|php|0:7.4.33-1.module+el8.8.0+1", "3>0:7.4.33-2.module+el8.9.0+2"],
  ["rhel 8|php|0:8.0.30-1.module+el8.8.0+1", "8"],
  ["rhel 8|runc|1:1.1.12-1.module+el8.9.0+3", "4>1:1.1.14-1.module+el8.9.0+4"],
  ["rhel 9|libxml|0:2.9-5.el9", "5 7>0:2.9-6.el9"],
  ["rhel 8|tiff|0:4.0.9-31.el8", "6>0:4.0.9-32.el8_10"],
  ["rhel 8|tiff|0:4.0.9-32.el8_10", "clear"],
  ["rhel 9|new|0:1-1.el9", "version_not_comparable"],
  ["rhel 9|dbi|0:13.4-1.el9_4", "12"],
  ["rhel 9|linux-rt-core|1:5.14-8.el9_4", "13>1:5.14-9.el9_4 14"],
  ["rhel 9|linux-rt-core|1:5.14-9.el9_4", "14"],
  ["rhel 9|linux-bpf|0:7.3-8.el9_4", "13>0:7.3-9.el9_4"],
  ["rocky 8|bind|32:9.11.26-3.el8", "10>32:9.11.26-4.el8_4"],
  ["rocky 8|bind|32:9.11.26-4.el8_4", "clear"],
  ["rocky 9|sshd|0:8.7-34.el9_3.2", "15>0:8.7-38.el9_4.1?"],
  ["rocky 9|sshd|0:8.7-38.el9_4.1", "clear"],
  ["rocky 8|kernel|0:4.18.0-8.el8_4", "clear"],
  ["SUSE Linux Enterprise Server 15 SP5|libssl|1.1-150500.6.1", "20>1.1-150500.7.1"],
  ["sles-15.5|libssl|1.1-150500.7.1", "clear"],
  ["SLES 15-SP4|libssl|1.1-150400.8.1", "20>1.1-150400.9.1"],
  ["SLES 15|libssl|1.1-150500.6.1", "20>1.1-150500.7.1?"],
  ["SLES 12|libssl|1.1-2.1", "unknown_product"],
  ["sle-micro 5.5|ssl-1_1|1.1-150500.7.1", "20>1.1-150500.8.1"],
  ["opensuse-leap-15.5|ssl-1_1|1.1-150500.7.1", "clear"],
  ["opensuse-tumbleweed-20240101|ssl-1_1|1.1-9.1", "20>3.0-1.1"],
  ["sles 12.5|php|7.4-1.4.1", "21>7.4-1.5.1"],
  ["sles 15.6|libpng16-16|1.6.40-150600.1.3", "22"],
  ["sles 15.5|libpng12-0|1.2.57-3.1.1", "22>1.2.57-3.2.1"],
  ["sles 15.5|libpng16-16|1.6.34-3.9.1", "clear"],
  ["sles 15.5|libpng16-16|1.6.34-3.8.1", "22>1.6.34-3.9.1"],
])("%s gives %s", async (text, expected) => {
  expect(await outcome(dataset, text)).toBe(expected);
});

test.each([
  ["rhel 8|runc|1:1.1.12-1.module+el8.9.0+3", { module: "tools:4.0:8090020240201:d7b6f4b7" }, "clear"],
  ["|", { purl: "pkg:rpm/redhat/runc@1:1.1.12-1.module%2Bel8.9.0%2B3?distro=rhel-8.9&rpmmod=tools:4.0" }, "clear"],
  ["rhel 9.4|db-server|0:13.4-1.el9_4", { source: "db" }, "12"],
  ["rhel 9.2|db-server|0:13.1-2.el9_2", { source: "db" }, "clear"],
  ["rhel 9|linux-rt-core|1:5.14-8.el9_4", { source: "linux-rt" }, "13>1:5.14-9.el9_4 14"],
  ["rhel 9|xml-doc|0:2.9-6.el9", { source: "xml" }, "clear"],
  ["rhel 9|xml-devel|0:2.9-6.el9", { source: "xml" }, "5"],
  ["|", { purl: "pkg:rpm/redhat/unheard-of@1-1.el9?distro=rhel-9.4" }, "no_data"],
])("%s with %j gives %s", async (text, members, expected) => {
  expect(await outcome(dataset, text, members)).toBe(expected);
});

test.each([
  ["rhel 9|libxml|0:2.9-6.el9", { source_package: "xml", distro_rating: "Moderate", fix_state: "will not fix" }],
  ["rocky 8|bind|32:9.11.26-3.el8", { source_package: "bind", distro_rating: "Important" }],
  ["rhel 9.2|ssh|0:8.7-30.el9_2.3", { matched_by: { note: "The fix needs an extended update stream of 9.2" } }],
  ["sles 15.4|libssl|1.1-150400.8.1", { matched_by: { note: "The fix needs Long Term Service Pack Support" } }],
])("the finding on %s has %j", async (text, members) => {
  expect((await scanComponents(dataset, [component(text)])).results).toMatchObject([members]);
});

test("what is said of a source is not kept again for each binary", () => {
  expect(dataset.products.rows("Red Hat:9|linux-rt-core")).toBeUndefined();
});

test.each(["0:8.7-12.el9_0", "0:8.7-12.el9_0.1"])(
  "an upgrade from %s to the main stream keeps its own stream's fix",
  async (version) => {
    const { upgrades } = await scanComponents(dataset, [component(`rhel 9.0|sshd|${version}`)]);
    expect(upgrades).toMatchObject([{ upgrade_to: "0:8.7-38.el9_4.1" }]);
  },
);

test.each(["rocky 9|sshd|0:8.7-30.el9", "rhel 9|linux-rt-core|1:5.14-8.el9_4"])("%s gets one upgrade", async (text) => {
  expect((await scanComponents(dataset, [component(text)])).upgrades).toHaveLength(1);
});

test("a scan says so where the advisories list only fixes", async () => {
  const warningsOn = async (text: string) => (await scanComponents(dataset, [component(text)])).warnings.join();
  expect(await warningsOn("rocky 8|bind|32:9.11.26-4.el8_4")).toContain("only flaws that have a fix");
  expect(await warningsOn("rhel 9|xml|0:2.9-6.el9")).not.toContain("only flaws that have a fix");
});
