/** The demo's systems, with some weeks of history. They are made up. */
import { DAY_MS, finish } from "../base/mod.ts";
import { inventoryOf } from "../inventory/mod.ts";
import { openSite } from "./site/open.ts";

/** These sources are left out of the demo's first snapshot, so that the second has news for the site. */
export const LATE_SOURCES = /CVE-2024-(?:3400|1709|27198)|GHSA-35jh/;

const debian = (ssh: string): string[] => [`Debian:12|openssh|${ssh}`, "Debian:12|curl|7.88.1-10+deb12u5"];
const [OLD_SSH, NEW_SSH] = ["1:9.2p1-2+deb12u2", "1:9.2p1-2+deb12u3"];
const SHOP = ["npm|lodash|4.17.20", "npm|minimist|1.2.5", "PyPI|requests|2.19.1"];

/** In order of time. Each component is its vendor, product and version. */
const UPLOADS: [daysAgo: number, system: string, tags: string, components: string[], part?: string][] = [
  [41, "lab-gateway", "lab network", ["Fortinet|FortiOS|6.0.4"]],
  [28, "web-1", "dmz server", debian(OLD_SSH)],
  [28, "web-2", "dmz server", debian(OLD_SSH)],
  [28, "db-1", "office server", debian(OLD_SSH)],
  [27, "web-1", "dmz server", SHOP, "shop"],
  [27, "web-2", "dmz server", SHOP, "shop"],
  [24, "edge-firewall", "dmz network", ["Palo Alto Networks|PAN-OS|10.2.8"]],
  [24, "print-server", "office windows", ["Microsoft|Windows Server 2019|10.0.17763.1999", "Acme|Badge Printer|4.2"]],
  [21, "helpdesk", "office windows", [
    "Microsoft|Windows Server 2019|10.0.17763.2029",
    "ConnectWise|ScreenConnect|23.9.7",
  ]],
  [21, "line-1-plc", "plant controller", ["Siemens|SIMATIC S7-1200 CPU family|4.4.0"]],
  [17, "historian", "plant server", ["Maven|org.apache.logging.log4j:log4j-core|2.14.1", "OpenSSL|OpenSSL|1.0.1f"]],
  [14, "build", "office server", ["JetBrains|TeamCity|2023.11.3", "PyPI|PyYAML|5.3"]],
  [14, "file-server", "office server", ["Samba|Samba|4.5.9", ...debian(OLD_SSH)]],
  [12, "wiki", "office server", ["Atlassian|Confluence|7.12.4"]],
  [9, "web-1", "dmz server", debian(NEW_SSH)],
  [9, "web-2", "dmz server", debian(NEW_SSH)],
  [5, "wiki", "office server", ["Atlassian|Confluence|7.13.0"]],
  [3, "file-server", "office server", ["Samba|Samba|4.6.4", ...debian(OLD_SSH)]],
];

/** Keeps the demo's systems and makes one decision, as if over the last weeks. */
export async function keepDemoSystems(data: string): Promise<void> {
  const [today, actor] = [Date.now(), { name: "demo" }];
  let now = today;
  await using opened = await openSite(data, { now: () => now });
  for (const [daysAgo, name, tags, texts, part = "main"] of UPLOADS) {
    now = today - daysAgo * DAY_MS;
    const components = texts.map((text) => text.split("|") as [string, string, string])
      .map(([vendor, product, version]) => ({ vendor, product, version }));
    await opened.site.upload({ name, part, tags: tags.split(" "), inventory: finish(inventoryOf({ components })) }, {
      actor,
    });
  }
  await opened.site.decide([{
    id: "CVE-2020-15782",
    package: "SIMATIC S7-1200 CPU family",
    system: "line-1-plc",
    status: "accepted",
    reason: "Port 102 is closed at the cell's firewall. The firmware is updated at the next shutdown of the line.",
    expires: new Date(today + 60 * DAY_MS).toISOString(),
  }], actor);
}
