/** How CVE records and KEV are read for vendors' products: names, evidence for "clear", and advice. */
import { expect, test } from "vitest";
import { outcomeIn } from "../../scripts/accuracy/expected.ts";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { asFiles, cnaRecord, component, cve, osvPackage, osvRecord, overrideRecord } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, cve5Record, kevCatalogue, nvdCve, nvdFeed } from "../support/fixtures.ts";

const range = (name: string, from: string | undefined, fixed: string) =>
  cpeMatch(name, { versionStartIncluding: from, versionEndExcluding: fixed });
const through = (name: string, versionEndIncluding: string) => cpeMatch(name, { versionEndIncluding });
const listed = (name: string, versions: string) => versions.split(" ").map((each) => cpeMatch(`${name}:${each}`));
const nvd = (number: number, matches: object[], rest = {}) => nvdCve(cve(number), { matches, ...rest });
const before = (lessThan: string, version = "0") => ({ version, lessThan });
const fixedAt = (...versions: string[]) => versions.map((at) => ({ at, status: "unaffected" }));
const many = (first: number, name: string) =>
  Array.from({ length: 25 }, (_, at) => nvd(first + at, [range(name, undefined, "1.0")]));

const KEV = [
  [40, "Citrix", "NetScaler ADC and NetScaler Gateway"],
  [41, "Acme", "Multiple Products", "Acme Vault, Relay, and Hub contain a flaw."],
  [42, "Apache", "HTTP Server"],
  [43, "Acme", "Reborn"],
  [44, "Acme", "Archiver"],
  [45, "Acme", "Portal Web UI"],
  [46, "Acme", "Proxy"],
  [47, "Acme", "Runner"],
  [48, "Acme", "Quiet"],
  [49, "Acme", "Multiple Panels", "Acme Panel Plus contains a flaw."],
];
const catalogue = kevCatalogue(KEV.map(([number]) => cve(number)));
KEV.forEach(([, vendorProject, product, shortDescription = "It is exploited."], at) =>
  Object.assign(catalogue.vulnerabilities[at], { vendorProject, product, shortDescription })
);

const { dataset } = await buildDataset({
  "kev.json": catalogue,
  "nvd.json": nvdFeed([
    nvd(1, listed("acme:gaps", "1.0.1 1.0.2 1.0.4 1.2.0 1.2.1 3.0.0")),
    nvd(2, listed("acme:yearly", "2016:cumulative_update_7 2019:cumulative_update_8")),
    nvdCve("CVE-2010-0003", { matches: [through("acme:renumbered", "9.0")] }),
    nvd(3, [range("acme:restarted", undefined, "2013.1")]),
    nvd(4, listed("acme:coarse", "11.0 12.0")),
    nvd(5, [through("acme:built", "7.4.2")]),
    nvd(6, [cpeMatch("acme:loose"), through("acme:loose", "3.0.11")]),
    nvd(7, [cpeMatch("acme:open")]),
    nvd(8, [cpeMatch("acme:told_browser")], { description: "Told before 10.10 leaks stylesheets." }),
    nvd(9, [range("acme:editor", undefined, "2.0.1")], { description: "The Lint extension before 2.0.1 for Editor." }),
    nvdCve(cve(10), {
      configurations: [{
        operator: "AND",
        nodes: [{ cpeMatch: [cpeMatch("acme:editor")] }, { cpeMatch: [through("bob:sage", "1.4")] }],
      }],
    }),
    nvd(11, [range("acme:patched", undefined, "1.9.5"), cpeMatch("acme:patched:1.9.5:patch1")]),
    nvd(12, [
      range("acme:narrowed", "2.0", "2.4.1"),
      range("acme:narrowed", "3.0", "3.1.2"),
      range("acme:editor", "0.1", "0.2"),
    ]),
    nvd(13, [range("mozilla:firefox", undefined, "131.0.2"), range("mozilla:firefox_esr", undefined, "115.16.1")]),
    nvd(32, [range("mozilla:firefox", undefined, "115.39.0"), range("mozilla:firefox", "116.0", "140.14.0")]),
    nvd(14, [range("fortinet:fortios", "7.0.0", "7.0.14")]),
    nvd(15, [range("jetbrains:webstorm", undefined, "2024.1"), range("jetbrains:pycharm", undefined, "2024.1")]),
    nvd(16, [range("jetbrains:webstorm", undefined, "2026.2")]),
    ...[17, 18, 19].map((number) => nvd(number, [range("kelley:masq", undefined, "2.0")])),
    nvd(43, [], { vulnStatus: "Rejected" }),
    nvd(44, [through("acme:archiver", "7.12")]),
    nvd(45, [range("acme:portal", "1.0", "1.5")]),
    nvd(47, [range("acme:runner", "2.0", "2.2")]),
    nvd(50, [range("acme:proxy", "1.0.0", "1.0.5"), range("acme:proxy", "2.0.0", "2.0.3")]),
    nvd(51, [range("acme:proxy", "1.0.0", "1.0.9")], { published: "2024-11-01T00:00:00.000" }),
    nvd(60, [range("acme:proxy", "2.0.0", "2.0.7")], { published: "2024-12-01T00:00:00.000" }),
    nvd(61, [range("acme:quiet", "3.1.0", "3.1.9")], { published: "2024-12-01T00:00:00.000" }),
    nvd(62, [range("acme:wall", "6.0.0", "6.0.9"), range("acme:wall", "7.0.0", "7.0.3")]),
    nvd(63, [range("acme:wall", "6.4.0", "6.4.2"), range("acme:wall", "7.0.0", "7.0.3")]),
    nvd(64, [range("acme:wall", "6.0.4", "6.0.9"), range("acme:wall", "7.0.0", "7.0.3")]),
    nvd(68, [range("microsoft:office", undefined, "16.0.16827.20000")]),
    nvd(65, listed("acme:viewer", "11:-")),
    nvd(66, listed("oracle:jre", "1.7.0:update5 1.7.0:update6")),
    nvd(67, [range("zohocorp:manageengine_desk", undefined, "14.1")]),
    nvd(69, [range("juniper:junos", undefined, "21.4")]),
    ...Array.from({ length: 20 }, (_, at) => nvd(200 + at, [range("acme:browse", undefined, "116.0.5")])),
    nvd(220, [range("acme:browse_gold", undefined, "2.0")]),
    ...Array.from({ length: 8 }, (_, at) => nvd(221 + at, [range("acme:browse_5505", undefined, "2.0")])),
    nvd(52, [range("acme:archiver", undefined, "7.11")]),
    nvd(53, [range("acme:lang", "3.12.0", "3.12.5"), range("acme:lang", "3.13.0", "3.13.1")]),
    nvd(54, [range("acme:lang", undefined, "3.14.2")]),
    nvd(55, [range("acme:lang", undefined, "3.15.0rc1")]),
    nvd(56, [range("acme:runner", undefined, "2.0")]),
    nvd(57, [range("acme:runner", "2.2", "2.3")]),
    nvdCve("CVE-2012-0059", { matches: [cpeMatch("acme:proxy")] }),
    nvd(58, [range("acme:mail", undefined, "1.0")]),
    ...many(100, "acme:mail_server"),
  ]),
  ...asFiles([
    cnaRecord(cve(7), "Acme:Open", [before("4.2")]),
    cnaRecord(cve(12), "Acme:Narrowed", [before("3.1.2", "1.0")]),
    cnaRecord(cve(15), "JetBrains:WebStorm", [before("2024.1")]),
    overrideRecord(cve(20), [range("masq:masq", undefined, "2.93")]),
    cnaRecord(cve(21), "Acme:Branched", ["9.1R17.4", "9.1R18.5", "22.6R2.3"].map((fix) => before(fix, fix))),
    cnaRecord(cve(22), "Acme:Default", [{ version: "22.7R2.4", status: "unaffected" }], { defaultStatus: "affected" }),
    cnaRecord(cve(23), "Palo Alto Networks:PAN-OS", [
      { ...before("10.2.8-h19", "10.2.8"), changes: fixedAt("10.2.8-h19", "10.2.9-h19", "10.2.11") },
    ]),
    cnaRecord(cve(24), "Juniper Networks:Junos OS", [before("22.4R2-S2, 22.4R3", "22.4")]),
    cnaRecord(cve(25), "Cloud Software Group:NetScaler ADC", [before("49.13", "13.1"), before("37.159", "13.1-FIPS")]),
    cnaRecord(cve(26), "Microsoft:Windows Server 2022", [before("10.0.22621.100", "10.0.0")]),
    cnaRecord(cve(27), "Acme:Yarp 1.0", [before("1.0.1", "1.0.0")], { cpes: ["cpe:2.3:a:acme:reverse_proxy:1.0.1"] }),
    cve5Record(cve(28), {
      cna: {
        affected: [{
          vendor: "Acme",
          product: "Solved",
          versions: [{ status: "affected", version: "7.0.0", lessThanOrEqual: "7.0.13" }],
        }],
        solutions: [{ value: "Please upgrade to Solved 7.0.14 or above." }],
        cpeApplicability: [{ nodes: [{ cpeMatch: [range("acme:applicable", "1.0", "1.1")] }] }],
      },
    }),
    cnaRecord(cve(70), "F5:BIG-IP", [before("*", "13.1.0"), before("14.1.5", "14.1.0"), before("17.1.1", "17.1.0")]),
    cnaRecord(cve(71), "Acme:Upto", ["9.1", "22.6"].map((version) => ({ version, lessThanOrEqual: version }))),
    cnaRecord(cve(72), "Fortinet:Fortinet FortiMail", [{ version: "FortiMail before 7.0.1" }]),
    cnaRecord(cve(29), "Acme:Secure Gateway Appliance (SGA) Software", [before("3.0")]),
    cnaRecord(cve(30), "Acme:Packaged", [{ ...before("0:1.2-10.el9"), versionType: "rpm" }]),
    cnaRecord(cve(31), "Acme:Lib", [before("1.1.0")], { packageURL: "pkg:npm/%40acme/thing" }),
    osvRecord(cve(42), [osvPackage("Debian:12", "apache2", "introduced 0, fixed 2.4.50-1")]),
  ]),
});

/** A row is a component, a flaw, and `clear`, `undecided`, `unchecked` or `affected` with the fix. */
const verdicts = (title: string, rows: [string, number | string, string, object?][]) =>
  test.each(rows.map(([text, flaw, expected, rest]) => ({ text, flaw, expected, rest })))(
    `${title}: for $text, flaw $flaw is $expected`,
    async ({ text, flaw, expected, rest }) => {
      const answer = await scanComponents(dataset, [component(text, rest)]);
      const { kind, fixed = "" } = outcomeIn(answer, typeof flaw === "number" ? cve(flaw) : flaw);
      expect(`${kind} ${fixed}`.trim()).toBe(expected);
    },
  );

verdicts("evidence", [
  ["acme|gaps|1.0.3", 1, "undecided"],
  ["acme|gaps|1.0.0", 1, "undecided"],
  ["acme|gaps|2.0.0", 1, "undecided"],
  ["acme|gaps|1.2.2", 1, "clear"],
  ["acme|gaps|3.0.1", 1, "clear"],
  ["acme|yearly|2019 CU8", 2, "affected"],
  ["acme|Yearly 2019|CU8", 2, "affected"],
  ["acme|yearly|2019 CU9", 2, "clear"],
  ["acme|yearly|15.2.721", 2, "undecided"],
  ["acme|restarted|29.0", 3, "undecided"],
  ["acme|renumbered|2023.1", "CVE-2010-0003", "clear"],
  ["acme|renumbered|2010.1", "CVE-2010-0003", "undecided"],
  ["acme|coarse|12.0-53.13", 4, "undecided"],
  ["acme|coarse|12.1", 4, "clear"],
  ["acme|built|7.4.2 build 2571", 5, "affected"],
  ["acme|built|7.4.2-1", 5, "affected"],
  ["acme|built|7.4.2.1", 5, "undecided"],
  ["acme|built|7.4.3 (x64)", 5, "clear"],
  ["acme|patched|1.9.5", 11, "affected"],
  ["acme|patched|1.9.5p2", 11, "clear"],
  ["acme|wall|5.6.14", 62, "undecided"],
  ["acme|wall|6.0.9", 63, "clear"],
  ["acme|wall|5.6.14", 63, "clear"],
  ["acme|wall|5.6.14", 64, "clear"],
  ["acme|viewer|11.0.9600.17843", 65, "undecided"],
  ["acme|viewer|11 SP1", 65, "clear"],
  ["Microsoft|Office 2016|16.0.4266.1001", 68, "undecided"],
  ["acme|upto|22.5", 71, "undecided"],
  ["acme|upto|22.7", 71, "clear"],
  ["acme|narrowed|1.5.0", 12, "undecided"],
  ["acme|narrowed|2.4.1", 12, "clear"],
  ["Microsoft|Windows Server 2022|10.0.20348.1", 26, "undecided"],
]);

verdicts("a patched system", [
  ["acme|loose|130.0", 6, "clear"],
  ["acme|open|4.2", 7, "clear"],
  ["acme|open|4.1", 7, "affected 4.2"],
  ["acme|told browser|12.0", 8, "clear"],
  ["acme|told browser|9.0", 8, "affected 10.10"],
  ["acme|editor|1.85", 9, "clear"],
  ["acme|editor|1.85", 10, "clear"],
  ["acme|branched|9.1R17.4", 21, "clear"],
  ["acme|branched|9.1R18.4", 21, "affected 9.1R18.5"],
  ["acme|branched|22.1R1", 21, "affected 22.6R2.3"],
  ["acme|default|22.7R2.3", 22, "affected 22.7R2.4"],
  ["acme|default|22.7R2.5", 22, "clear"],
  ["acme|proxy|2.0.3", "CVE-2012-0059", "undecided"],
  ["acme|proxy|1.0.1", "CVE-2012-0059", "affected"],
  ["F5|BIG-IP|13.1.5", 70, "affected"],
  ["F5|BIG-IP|14.1.5", 70, "clear"],
  ["F5|BIG-IP|21.0.0", 70, "clear"],
  ["Fortinet|FortiMail|7.0.1", 72, "clear"],
  ["acme|solved|7.0.5", 28, "affected 7.0.14"],
]);

verdicts("versions", [
  ["Mozilla|Firefox|115.15.0esr", 13, "affected 115.16.1"],
  ["Mozilla|Firefox|115.16.1esr", 13, "clear"],
  ["Mozilla|Firefox|115.16.1esr", 32, "affected 115.39.0"],
  ["Palo Alto Networks|PAN-OS|10.2.9-h1", 23, "affected 10.2.9-h19"],
  ["Palo Alto Networks|PAN-OS|10.2.9-h19", 23, "clear"],
  ["Juniper|Junos|22.4R2.8", 24, "affected 22.4R2-S2"],
  ["Juniper|Junos|22.4R2-S2.6", 24, "clear"],
  ["Citrix|NetScaler ADC|13.1-48.47", 25, "affected 13.1-49.13"],
  ["Citrix|NetScaler ADC|13.1-33.47", 25, "affected 13.1-49.13"],
  ["Citrix|NetScaler ADC|13.1-37.164", 25, "clear"],
  ["acme|packaged|1.2-9", 30, "affected 0:1.2-10.el9"],
  ["acme|packaged|1.2-11", 30, "clear"],
  ["F5|BIG-IP i5800|BIGIP-14.1.2-0.0.9", 70, "affected 14.1.5"],
  ["Oracle|Java(TM) 7 Update 6|7.0.60", 66, "affected"],
  ["acme|built|Built/7.4.1 (Unix)", 5, "affected"],
  ["acme|built|SSH-2.0-Built_7.4.1", 5, "affected"],
  ["acme|built|Other/7.4.1", 5, "unchecked"],
  ["acme|Built 7.4.1", 5, "affected"],
  ["acme|Built 7.4 Built7 (remove only)|7.4.1", 5, "affected"],
]);

verdicts("names", [
  ["Fortinet|FortiGate 60F|7.0.12", 14, "affected 7.0.14"],
  ["Fortinet|FortiGate-VM64|7.0.12", 14, "affected 7.0.14"],
  ["Juniper|SRX345|20.4R3", 69, "affected 21.4"],
  ["ManageEngine|Desk|14.0", 67, "affected 14.1"],
  ["acme|Browse Enterprise Bundle|116.0.1", 200, "undecided"],
  ["acme|Browse Gold|116.0.1", 200, "undecided"],
  ["acme|Browse 5505|116.0.1", 200, "affected 116.0.5"],
  ["acme|Browse 5505|1.0", 221, "affected 2.0"],
  ["acme|Browse 5505|1.0", 200, "clear"],
  ["|x|116.0.1", 200, "affected 116.0.5", { cpe: "cpe:2.3:h:acme:browse_5505:-" }],
  ["|x|116.0.1", 200, "affected 116.0.5", { cpe: "cpe:/h:acme:browse_6000" }],
  ["|x|116.0.1", 200, "clear", { cpe: "cpe:2.3:a:acme:browse_5505:-" }],
  ["acme|Browse Gold|3.0", 200, "clear"],
  ["acme|Browse Helper|3.0", 200, "unchecked"],
  ["JetBrains|PyCharm|2025.1", 16, "clear"],
  ["kelley|masq|2.90", 20, "affected 2.93"],
  ["acme|reverse_proxy|1.0.0", 27, "affected 1.0.1"],
  ["acme|reverse_proxy|1.0.1", 27, "clear"],
  ["acme|applicable|1.0", 28, "affected 1.1"],
  ["acme|SGA|2.0", 29, "affected 3.0"],
  ["npm|@acme/thing|1.0.0", 31, "affected 1.1.0"],
  ["acme|mail|2.0", 100, "unchecked"],
  ["|x|2.0", 100, "clear", { cpe: "cpe:2.3:a:acme:mail:2.0" }],
  ["|x|7.0.1", 14, "affected 7.0.14", { cpe: "cpe:2.3:o:*:fortios:7.0.1" }],
  ["|x|7.0.1", 14, "affected 7.0.14", { cpes: ["cpe:2.3:a:acme:built:7.0.1", "cpe:2.3:o:fortinet:fortios:7.0.1"] }],
  ["Fortinet|FortiOS|7.0.1", 14, "affected 7.0.14", { cpe: "cpe:2.3:a:Made_Up:Made_Up:7.0.1" }],
]);

verdicts("KEV", [
  ["Citrix|NetScaler ADC|13.1-48.47", 40, "undecided"],
  ["Citrix|NetScaler Gateway|13.1-48.47", 40, "undecided"],
  ["Acme|Relay|1.0", 41, "undecided"],
  ["Apache|httpd|2.4.49", 42, "undecided"],
  ["Apache|httpd|2.4.50", 42, "clear"],
  ["Acme|Reborn|1.0", 43, "undecided"],
  ["Acme|Portal Web UI|1.2", 45, "affected 1.5"],
  ["Acme|Proxy|1.0.8", 46, "undecided"],
  // An older branch may get later fixes without this one.
  ["Acme|Proxy|1.0.9", 46, "undecided"],
  ["Acme|Proxy|2.0.3", 46, "undecided"],
  ["Acme|Proxy|2.0.7", 46, "clear"],
  // No record shows which branches there were when it was listed.
  ["Acme|Quiet|3.2.0", 48, "undecided"],
  ["Acme|Panel Plus|1.0", 49, "undecided"],
]);

test.each([
  ["stays on its branch, and says what it leaves", "acme|lang|3.12.4", "3.12.5", [54, 55]],
  ["leaves a branch that has no fixes, and is no pre-release", "acme|lang|3.11.0", "3.14.2", [55]],
  ["goes past the flaws that a fix would bring in", "acme|runner|1.0", "2.3", []],
])("advice %s", async (_, text, upgrade_to, leaves) => {
  const { upgrades: [upgrade] } = await scanComponents(dataset, [component(text)]);
  expect({ leaves: [], ...upgrade }).toMatchObject({ upgrade_to, leaves: leaves.map(cve) });
});

test("a fix that has an exploited flaw is not advised, and a warning says how far to go", async () => {
  const { upgrades, warnings } = await scanComponents(dataset, [component("acme|archiver|6.20")]);
  expect(upgrades).toMatchObject([{ upgrade_to: "" }]);
  expect(warnings).toContainEqual(expect.stringContaining(`later than 7.12, up to which ${cve(44)}`));
});

test("a flaw that is clear only by the release's date is named in a warning", async () => {
  const dated = async (...versions: string[]) =>
    (await scanComponents(dataset, versions.map((version) => component(`Acme|Proxy|${version}`))))
      .warnings.filter((warning) => warning.includes("taken to be clear"));
  expect(await dated("2.0.7")).toEqual([expect.stringContaining(`${cve(46)} (KEV)`)]);
  expect(await dated("2.0.3")).toEqual([]);
  expect(await dated("2.0.7", "2.0.8", "2.0.9", "2.1.0")).toEqual([expect.stringMatching(/^4 components/)]);
});

test("a listing in KEV outranks an older rejection", () => {
  expect(dataset.cves.summary(cve(43))).toMatchObject({ cisa_kev: true, rejected: false });
});

test("many components with undecided flaws get one warning", async () => {
  const { warnings, undecided } = await scanComponents(
    dataset,
    [1, 2, 3, 4].map((n) => component(`acme|wall|5.6.${n}`)),
  );
  expect(undecided).toHaveLength(4);
  expect(warnings).toEqual([expect.stringMatching(/^4 components have flaws that could not be judged.*CVE-2024-0062/)]);
});
