import { expect, test } from "vitest";
import { asFiles, cnaRecord, cve, outcome, overrideRecord } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, cve5Record, nvdCve, nvdFeed } from "../support/fixtures.ts";

const before = (name: string, versionEndExcluding: string) => cpeMatch(name, { versionEndExcluding });
const nvd = (number: number, ...matches: object[]) => nvdCve(cve(number), { matches });
const plugin = (name: string, fixed: string) => before(`${name}:*:*:*:*:*:wordpress`, fixed);
const unaffected = (version: string, end: object) => ({ version, status: "unaffected", ...end });

const { dataset } = await buildDataset({
  "nvd.json": nvdFeed([
    nvd(1, cpeMatch("apache:tomcat", { versionStartIncluding: "9.0.0", versionEndExcluding: "9.0.48" })),
    nvd(2, before("igor_sysoev:nginx", "1.4.1")),
    nvd(
      3,
      cpeMatch("oracle:jre:1.7.0"),
      cpeMatch("oracle:jre:1.7.0:update10"),
      cpeMatch("oracle:jdk", { versionStartIncluding: "1.9", versionEndExcluding: "8.0.341" }),
    ),
    nvd(4, cpeMatch("openbsd:openssh", { versionStartExcluding: "6.0", versionEndIncluding: "7.7" })),
    nvd(5, cpeMatch("acme:dash:-")),
    nvd(6, cpeMatch("acme:star")),
    nvdCve(cve(7), {
      configurations: [{
        operator: "AND",
        nodes: [{ cpeMatch: [before("adobe:flash", "18.0")] }, {
          cpeMatch: [cpeMatch("acme:os", { vulnerable: false })],
        }],
      }],
    }),
    nvd(8, before("acme:both", "3.0"), before("acme:other", "3.0")),
    nvd(9, before("acme:ranked", "2.0"), cpeMatch("acme:vague:-")),
    nvd(10, cpeMatch("acme:model:r28"), cpeMatch("acme:plack\\:\\:mw:1.0")),
    nvd(11, before("mozilla:firefox", "127.0"), before("mozilla:firefox:*:*:*:*:esr", "115.12")),
    nvd(12, before("7-zip:7-zip", "24.07"), before("python:python", "3.9.5"), before("putty:putty", "0.81")),
    nvd(13, before("oldco:gadget", "1.0"), before("asus:rt-ax55_firmware", "3.0")),
    nvd(14, before("wordpress:wordpress", "6.2")),
    nvd(15, cpeMatch("microsoft:edge")),
    nvd(16, before("microsoft:edge_chromium", "121.0"), before("acme:overlap", "2.4"), before("acme:overlap", "3.0")),
    nvd(17, cpeMatch("acme:backwards", { versionStartIncluding: "6.2", versionEndExcluding: "5" })),
  ]),
  "nvd-1.1.json": {
    CVE_data_type: "CVE",
    CVE_Items: [{
      cve: { CVE_data_meta: { ID: cve(18) } },
      configurations: {
        nodes: [{
          operator: "AND",
          children: [
            { cpe_match: [{ vulnerable: true, cpe23Uri: "cpe:2.3:a:bob:old_forms:1.0:*:*:*:*:*:*:*" }] },
            { cpe_match: [{ vulnerable: false, cpe23Uri: "cpe:2.3:a:wordpress:wordpress:-:*:*:*:*:*:*:*" }] },
          ],
        }],
      },
    }],
  },
  ...asFiles([
    overrideRecord(cve(8), [before("acme:both", "2.0")]),
    cnaRecord(cve(9), "Acme Inc.:Ranked", [{ version: "0", lessThan: "5.0" }]),
    overrideRecord(cve(19), [before("oldco:gadget", "2.5"), before("newco:gadget", "2.5")]),
    overrideRecord(cve(20), [cpeMatch("acme:fallback:-")]),
    cnaRecord(cve(20), "Acme:Fallback", [{ version: ">= 1.0, < 1.5" }, { version: "0.9 and earlier" }]),
    cnaRecord(cve(21), "Apache Software Foundation:Apache Log4j2", [{
      version: "2.0-beta9",
      lessThan: "log4j-core*",
      changes: [{ at: "2.15.0", status: "unaffected" }, { at: "2.3.1", status: "unaffected" }, {
        at: "2.4",
        status: "affected",
      }],
    }]),
    cve5Record(cve(22), {
      cna: {
        affected: [
          {
            vendor: "Linux",
            product: "Linux",
            versions: [{ version: "a".repeat(40), status: "affected", versionType: "git" }],
          },
          {
            vendor: "Linux",
            product: "Linux",
            defaultStatus: "affected",
            versions: [
              unaffected("0", { lessThan: "5.0" }),
              unaffected("5.4.150", { lessThanOrEqual: "5.4.*" }),
              unaffected("5.15", { lessThanOrEqual: "*" }),
            ],
          },
        ],
      },
    }),
    cnaRecord(cve(23), "Acme:Prose", [{ version: "See the references" }]),
    cnaRecord(cve(24), "Acme:Commits", [{ version: "0", lessThan: "b".repeat(40), versionType: "git" }]),
    cnaRecord(cve(25), "Acme:Browser", [{ version: "127.0.1", lessThan: "127.0.1" }]),
    cnaRecord(cve(26), "Acme:Careless", [{ version: "0", lessThanOrEqual: "2.4" }], { defaultStatus: "affected" }),
    cnaRecord(cve(27), "Acme:Firewall", [{
      version: "10.2",
      lessThan: "10.2.9-h1",
      changes: [{ at: "10.2.9-h1", status: "unaffected" }, { at: "10.2.7-h8", status: "unaffected" }],
    }]),
    cnaRecord(cve(28), "Acme:Holed", [
      { version: "1.0", lessThan: "2.0" },
      unaffected("1.5", {}),
      unaffected("0", { lessThan: "*" }),
    ]),
    cnaRecord(cve(35), "Apple:macOS", [{ version: "unspecified", lessThan: "2022" }]),
    cnaRecord(cve(36), "Cisco:Cisco IOS XE Software", [{ version: "17.3.1" }]),
    cnaRecord(cve(29), "Acme:Endless", [{ version: "3.0", lessThan: "publication" }]),
    overrideRecord(cve(30), [plugin("yoast:yoast_seo", "21.1")], ["https://wordpress.org/plugins/wordpress-seo/"]),
    overrideRecord(cve(31), [plugin("yoast:yoast_seo", "22.0")]),
    overrideRecord(cve(32), [plugin("a:gallery", "2.0")], ["https://plugins.trac.wordpress.org/browser/a-gallery/x"]),
    cnaRecord(cve(33), "B:Gallery", [{
      version: "n/a",
      lessThanOrEqual: "3.1",
      changes: [{ at: "3.2", status: "unaffected" }],
    }], {
      packageName: "b-gallery",
      collectionURL: "https://wordpress.org/plugins",
    }),
    overrideRecord(cve(34), [plugin("litespeedtech:litespeed_cache", "6.4")]),
  ]),
  "overlay.json": {
    redoubt_overlay: 1,
    records: [
      { cve_id: cve(13), affected: [{ vendor: "asus", product: "rt-ax55_firmware", versions: "none" }] },
      { cve_id: cve(40), description: "Ours.", affected: [{ vendor: "Acme", product: "Portal", fixed: "2.4.1" }] },
    ],
    aliases: [{ vendor: "Site", product: "webfront", to_vendor: "f5", to_product: "nginx" }],
  },
});

const cases = (title: string, rows: string[][]) =>
  test.each(rows)(`${title}: %s gives %s`, async (text, expected) => {
    expect(await outcome(dataset, text)).toBe(expected);
  });

cases("names", [
  ["The Apache Software Foundation|Apache Tomcat|9.0.46", "1>9.0.48"],
  ["F5, Inc.|NGINX|1.4.0", "2>1.4.1"],
  ["site|WebFront|1.4.0", "2>1.4.1"],
  ["NewCo|Gadget|0.5", "13>1.0 19>2.5"],
  ["Igor Pavlov|7-Zip 19.00 (x64)|19.00", "12>24.07"],
  ["Python Software Foundation|Python 3.9.1 (64-bit)|3.9.1150.0", "12>3.9.5?"],
  ["Simon Tatham|PuTTY release 0.76 (64-bit)|0.76.0.0", "12>0.81?"],
  ["Mozilla|Mozilla Firefox (x64 en-US)|126.0", "11>127.0"],
  ["Mozilla|Mozilla Firefox ESR (x64 en-US)|115.11.0", "11>115.12"],
  ["Mozilla|Firefox ESR|115.12.0", "clear"],
  ["Microsoft Corporation|Microsoft Edge|120.0.1", "16>121.0"],
  ["acme|plack::mw|1.0", "10"],
  ["|tomcat|9.0.46", "1>9.0.48?"],
  ["A Reseller|Apache Tomcat|9.0.46", "1>9.0.48?"],
  ["acme|tomcat|9.0.46", "unknown_product"],
]);

cases("CPE", [
  ["apache|tomcat|8.5.0", "clear"],
  ["apache|tomcat|9.0.48", "clear"],
  ["apache|tomcat|9.0.46-1ubuntu0.1", "1>9.0.48?"],
  ["oracle|jre|1.7.0_10", "3"],
  ["oracle|jre|7u10", "3"],
  ["oracle|jre|1.7.0_11", "clear"],
  ["oracle|jdk|1.8.0_202", "3>8.0.341"],
  ["oracle|jdk|8u351", "clear"],
  ["openbsd|openssh|6.0", "clear"],
  ["openbsd|openssh|7.7p1", "4?"],
  ["openbsd|openssh|7.8p1", "clear"],
  ["acme|dash|1.0", "version_not_comparable"],
  ["acme|star|1.0", "6?"],
  ["acme|star|trunk", "version_not_comparable"],
  ["adobe|flash|17.0", "7>18.0?"],
  ["acme|os|1.0", "unknown_product"],
  ["acme|model|R28", "10"],
  ["acme|model|29", "version_not_comparable"],
  ["acme|overlap|2.0", "16>3.0"],
  ["acme|backwards|6.3", "version_not_comparable"],
]);

cases("precedence", [
  ["acme|both|2.5", "clear"],
  ["acme|other|2.5", "8>3.0"],
  ["acme|ranked|3.0", "clear"],
  ["acme|fallback|1.2", "20>1.5"],
  ["acme|fallback|0.9", "20"],
  ["acme|fallback|1.5", "clear"],
  ["ASUS|RT-AX55|2.0", "clear"],
  ["acme|portal|2.0", "40>2.4.1"],
]);

cases("CNA", [
  ["apache|log4j|2.0-beta8", "clear"],
  ["apache|log4j|2.3", "21>2.3.1"],
  ["apache|log4j|2.3.2", "clear"],
  ["apache|log4j|2.14.1", "21>2.15.0"],
  ["linux|linux_kernel|4.19", "clear"],
  ["linux|linux_kernel|5.4.100", "22>5.4.150"],
  ["linux|linux_kernel|5.4.200", "clear"],
  ["linux|linux_kernel|5.10", "22>5.15"],
  ["acme|prose|1.0", "version_not_comparable"],
  ["acme|commits|1.0", "version_not_comparable"],
  ["acme|browser|100", "25>127.0.1"],
  ["acme|careless|2.5", "clear"],
  ["acme|firewall|10.2.7-h9", "clear"],
  ["acme|firewall|10.2.8", "27>10.2.9-h1"],
  ["acme|holed|1.4", "28>2.0"],
  ["acme|holed|1.5", "clear"],
  ["apple|macos|14.1", "version_not_comparable"],
  ["cisco|ios_xe|17.3.1", "36"],
  ["acme|endless|2.0", "clear"],
  ["acme|endless|3.1", "version_not_comparable"],
]);

cases("WordPress", [
  ["wordpress|wordpress-seo|21.0", "30>21.1 31>22.0"],
  ["WordPress|wordpress-seo/wp-seo.php|21.5", "31>22.0"],
  ["wordpress|Yoast SEO|21.5", "31>22.0?"],
  ["wordpress|litespeed-cache|6.3.0.1", "34>6.4"],
  ["wordpress|a-gallery|2.5", "clear"],
  ["wordpress|b-gallery|2.5", "33>3.2"],
  ["wordpress|gallery|1.0", "unknown_product"],
  ["wordpress|old-forms|1.0", "18"],
  ["wordpress|wordpress|6.1", "14>6.2"],
  ["wordpress|tomcat|9.0.46", "unknown_product"],
]);

test.each([
  ["cpe:2.3:a:oracle:jre:1.7.0:update10:*:*:*:*:*:*", "3"],
  ["cpe:2.3:a:oracle:jre:1.7.0:update11:*:*:*:*:*:*", "clear"],
  ["cpe:2.3:a:mozilla:firefox:115.12:*:*:*:esr:*:*:*", "clear"],
  ["cpe:/a:f5:nginx:1.4.0", "2>1.4.1"],
  ["cpe:2.3:a:nobody:tomcat:9.0.46", "unknown_product"],
  ["cpe:2.3:a:apache:tomcat", "version_missing"],
])("%s gives %s", async (cpe, expected) => {
  expect(await outcome(dataset, "|anything", { cpe })).toBe(expected);
});
