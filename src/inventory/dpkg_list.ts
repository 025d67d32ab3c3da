import { quote } from "../base/mod.ts";
import type { Component } from "../model/mod.ts";
import { invalid } from "./errors.ts";
import type { InventoryOptions, Listing } from "./listing.ts";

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

/** With a given vendor, it is a list of that vendor's products. */
export function readDpkgList(text: string, { vendor = "deb" }: InventoryOptions): Listing {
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

  return {
    components: packages.map((each) => ({ ...each, vendor })),
    warnings: removed.length > 0 ? [{ code: "not_installed", names: removed }] : [],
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
