import { beforeAll, expect, test } from "vitest";
import { checkCases, checkEcosystems } from "../../scripts/accuracy/answers.ts";
import { checkDebian } from "../../scripts/accuracy/debian.ts";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { component } from "../support/advisories.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realDataset } from "../support/real_data.ts";

let dataset;
beforeAll(async () => void ({ dataset } = await realDataset()), REAL_DATA_TIMEOUT_MS);

test("every labelled case holds", async () => {
  expect(await checkCases(dataset, DATA)).toEqual({ total: 27, failed: [] });
});

test("each difference from osv-scanner has a known cause", async () => {
  const { missed, extra } = await checkEcosystems(dataset, DATA);
  // It leaves Go's advisories open where `custom_ranges` or another source has the fix, or lists other branches.
  const open = /^Go \S+(?:mattermost-server|rancher\/steve) /;
  // It gives sinatra a flaw of Django's, and webpack those of Vite and Pagefind, which OSV lists among their aliases.
  const joined = /^RubyGems sinatra \S+ CVE-2022-36359|^npm webpack \S+ CVE-2024-45(?:389|812)/;
  expect(missed.filter((line) => !open.test(line) && !joined.test(line))).toEqual([]);
  expect(missed).toHaveLength(26);
  // It tells NuGet ids apart by letter case, and Composer's 5.0 from 5.0.0. It did not read the others' advisories.
  const explained = [
    /^NuGet (?:Microsoft\.NETCore|UmbracoCMS|jquery)|^Packagist \S+ 5\.0 /,
    /^PyPI (?:datasette|paramiko)|^Go \S+(?:grpc|mattermost-server)|^Maven org\.apache\.(?:activemq|dolphin|shiro)/,
  ];
  expect(extra.filter((line) => !explained.some((cause) => cause.test(line)))).toEqual([]);
  expect(extra).toHaveLength(63);
});

test("a Debian 12 system's findings are those that dpkg gives, with or without source packages", async () => {
  const agreed = { missed: [], extra: [], recall: 1 };
  expect(await checkDebian(dataset, DATA)).toMatchObject({ withSources: agreed, bare: agreed });
}, 180_000);

test.each([
  ["Google LLC|Google Chrome|120.0.6099.71", "CVE-2024-6994", "127.0.6533.72"],
  ["Palo Alto Networks|PAN-OS|10.2.8", "CVE-2024-3400", "10.2.9-h1"],
  ["apache|log4j|2.14.1", "CVE-2021-44228", "2.15.0"],
  ["org.apache.logging.log4j|log4j-core|2.14.1", "CVE-2021-44228", "2.15.0"],
  ["curl|curl|8.3.0", "CVE-2023-38545", "8.4.0"],
  ["tukaani|XZ Utils|5.6.0", "CVE-2024-3094", "5.6.2"],
  ["ConnectWise|ScreenConnect|23.9.7", "CVE-2024-1709", "23.9.8"],
  ["rpm|openssh|8.7p1-38.el9", "CVE-2024-6387", "8.7p1-38.el9_4.1"],
])("%s has %s, fixed in %s", async (text, cve_id, patched_in) => {
  const { results } = await scanComponents(dataset, [component(text)]);
  expect(results.find((finding) => finding.cve_id === cve_id)).toMatchObject({ patched_in });
});
