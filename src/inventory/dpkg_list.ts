import { quote } from "../base/mod.ts";
import type { Component } from "../model/mod.ts";
import { compact, invalid, type Inventory, type InventoryOptions, some } from "./inventory.ts";

const NAME = String.raw`[a-z0-9][a-z0-9+.-]*`;
const VERSION = String.raw`\d[\w.+~:-]*`;
const PACKAGE = String.raw`(${NAME})(?::[a-z0-9-]+)?`;
const ARCHITECTURE = /^(?:all|amd64|arm64|armel|armhf|i386|mips(?:64)?el|ppc64el|riscv64|s390x)$/;

/** Package and version, then perhaps the source package, with its version after it or in brackets. */
const QUERY_LINE = new RegExp(String.raw`^${PACKAGE}(?:\s+(${VERSION})(?:\s+(${NAME})(?:\s+\(?(${VERSION})\)?)?)?)?$`);
/** `dpkg -l`: the wanted and the actual state, package, version, and columns that we don't need. */
const TABLE_LINE = new RegExp(String.raw`^[uihrp]([ncHUFWti])R?\s+${PACKAGE}\s+(${VERSION}|<\S+>)(?:\s|$)`);
const TABLE_RULE = /^\+\+\+-=/;

/** Whether text looks like the output of `dpkg-query -W` or `dpkg -l`. */
export function isDpkgList(text: string): boolean {
  const lines = text.trimStart().split(/\r\n?|\n/, 10).map(plain);
  return lines.some((line) => TABLE_RULE.test(line) || TABLE_LINE.test(line) || QUERY_LINE.exec(line)?.[2]);
}

/** Reads a dpkg list. Unless the options say what it is from, it works that out from the versions, and says so. */
export function readDpkgList(text: string, { distro, vendor }: InventoryOptions): Inventory {
  const lines = text.split(/\r\n?|\n/).map(plain);
  const rule = lines.slice(0, 10).findIndex((line) => TABLE_RULE.test(line));
  const packages: Component[] = [];
  const removed: string[] = [];
  lines.forEach((line, index) => {
    if (index <= rule || line === "" || line.startsWith("#")) return;
    const [, state, product = "", version] = TABLE_LINE.exec(line) ?? [];
    if (state === "n" || state === "c") removed.push(product);
    else packages.push(state ? { vendor: "deb", product, version } : readQueryLine(line, index + 1));
  });

  const release = distro || vendor ? distro : releaseOf(packages);
  const warnings = removed.length > 0 ? [`Packages that are not installed were left out: ${some(removed)}.`] : [];
  if (!distro && !vendor) {
    warnings.push(
      release
        ? `The list was taken to be from ${release}, going by its versions. If that is wrong, give --distro.`
        : "The list does not show which release it is from. Give --distro, such as --distro debian-12.",
    );
  }
  return {
    components: packages.map((each) => compact({ ...each, vendor: vendor ?? each.vendor, distro: release })),
    warnings,
  };
}

/** Undoes a spreadsheet's quotes and delimiters, but only with four columns: two could be any software's. */
function plain(line: string): string {
  const cells = line.trim().replaceAll('"', "").replace(/[,;]/g, "\t");
  return QUERY_LINE.exec(cells)?.[4] ? cells : line.trim();
}

function readQueryLine(line: string, number: number): Component {
  const [, product, version, source, source_version] = QUERY_LINE.exec(line) ?? [];
  if (!product) {
    throw invalid(
      `Line ${number}, ${quote(line)}, is not a package and its version. Make the list with "dpkg-query -W".`,
    );
  }
  return { vendor: "deb", product, version, source: ARCHITECTURE.test(source ?? "") ? "" : source, source_version };
}

/** `base-files` carries the release's number. Failing that, updates do, and old ones outlive an upgrade. */
function releaseOf(packages: Component[]): string | undefined {
  const versions = packages.map((each) => each.version ?? "");
  const base = packages.find((each) => each.product === "base-files")?.version;
  const newest = (mark: RegExp): string | undefined =>
    versions.flatMap((version) => mark.exec(version)?.[1] ?? []).sort((a, b) => Number(b) - Number(a))[0];
  const ubuntuShare = versions.filter((version) => version.includes("ubuntu")).length / versions.length;
  if (base ? base.includes("ubuntu") : ubuntuShare > 0.1) {
    const release = newest(/ubuntu.*[.~](\d\d\.(?:04|10))(?:\.|$)/);
    return release ? `ubuntu-${release}` : "ubuntu";
  }
  const release = /^(\d\d?)(?:\.\d+)?(?:\+deb\d+u\d+)?$/.exec(base ?? "")?.[1] ?? newest(/[+~]deb(\d\d?)u\d/);
  return release && `debian-${release}`;
}
