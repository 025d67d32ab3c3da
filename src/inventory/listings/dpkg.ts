import { quote } from "../../base/mod.ts";
import type { Component } from "../../model/mod.ts";
import { purlComponent } from "../components.ts";
import { invalid } from "../errors.ts";
import type { Listing } from "../listing.ts";
import { type ListingFormat, PackageList } from "./line_list.ts";

const COMMAND = "dpkg-query -W";
const NAME = String.raw`[a-z0-9][a-z0-9+.-]*`;
const VERSION = String.raw`\d[\w.+~:-]*`;
const ARCHITECTURE = /^(?:all|amd64|arm64|armel|armhf|i386|mips(?:64)?el|ppc64el|riscv64|s390x)$/;

/** Package and version, then perhaps the source package, with its version after it or in brackets. */
const QUERY_LINE = new RegExp(
  String.raw`^(${NAME})(?::[a-z0-9-]+)?(?:\s+(${VERSION})(?:\s+(${NAME})(?:\s+\(?(${VERSION})\)?)?)?)?$`,
);
/** The wanted and the actual state, package, version, and columns that we don't need. */
const TABLE_LINE = new RegExp(
  String.raw`^[uihrp]([ncHUFWti])R?\s+(${NAME})(:[a-z0-9-]*)?\s+(${VERSION}|<\S+>)(?:\s|$)`,
);
const TABLE_RULE = /^\+\+\+-=/;
/** Its three lines of legend are in the user's language. */
const MAX_LEGEND_LINES = 10;

/** `dpkg -l`. */
export const dpkgTable: ListingFormat = {
  recognises: (lines) => lines.some((line) => TABLE_RULE.test(line) || TABLE_LINE.test(line)),
  read(lines, { distro }): Listing {
    const list = new PackageList(COMMAND);
    let cut: Widths | undefined;
    let isInLegend = true;
    for (const line of lines) {
      const [, state, name = "", architecture, version = ""] = TABLE_LINE.exec(line.text) ?? [];
      if (TABLE_RULE.test(line.text)) [cut, isInLegend] = [cuttingWidths(line.text), false];
      else if (!state) {
        const isLegend = /^\||^\p{L}+=/u.test(line.text) || (isInLegend && line.number <= MAX_LEGEND_LINES);
        if (!isLegend) list.refuse(line);
      } else {
        isInLegend = false;
        const component = purlComponent("deb", name, version);
        if (state === "n" || state === "c") list.addNotInstalled(name);
        else if (version.length === cut?.version || (!architecture && name.length === cut?.name)) {
          list.addCutShort(component);
        } else list.add(component);
      }
    }
    if (!distro) requireOneSystem(list.components);
    return list.listing;
  },
};

interface Widths {
  name: number;
  version: number;
}

/**
 * Older versions of dpkg share the terminal's width out, and cut what does not fit. The version's column is then as wide
 * as the architecture's, or before there was one, as the name's. Newer ones widen each to its longest value, from 14
 * and 12.
 */
function cuttingWidths(rule: string): Widths | undefined {
  const [, name = 0, version = 0, ...rest] = rule.split("-").map(({ length }) => length);
  const isShared = rest.length > 1 ? version === rest[0] && (version > 12 || name <= 15) : version === name;
  return isShared ? { name, version } : undefined;
}

/** `dpkg-query -W`. With a given vendor, it is a list of that vendor's products. */
export const dpkgQuery: ListingFormat = {
  recognises: (lines) => lines.slice(0, 10).some((line) => QUERY_LINE.exec(plain(line))?.[2]),
  read(lines, { vendor, distro }): Listing {
    const list = new PackageList(COMMAND);
    for (const line of lines) {
      const [, product, version, source = "", source_version] = QUERY_LINE.exec(plain(line.text)) ?? [];
      if (!product) return list.refuse(line);
      list.add({
        vendor: vendor ?? "deb",
        product,
        version,
        source: ARCHITECTURE.test(source) ? "" : source,
        source_version,
      });
    }
    if (!distro) requireOneSystem(list.components);
    // Anyone can type names and versions in two columns, and with a purl a mistyped name would count as checked.
    if (vendor || !list.components.some(isDebians)) return list.listing;
    return {
      components: list.components.map((each) => ({ ...each, ...purlComponent("deb", each.product, each.version) })),
    };
  },
};

function isDebians({ product, version = "", source_version }: Component): boolean {
  return product === "dpkg" || source_version !== undefined || /[+~.]deb\d|ubuntu/.test(version);
}

/** Undoes a spreadsheet's quotes and delimiters, but only with four columns: two could be any software's. */
function plain(line: string): string {
  const cells = line.replaceAll('"', "").replace(/[,;]/g, "\t");
  return QUERY_LINE.exec(cells)?.[4] ? cells : line;
}

/** Most versions don't show their release, so in joined lists each would be judged by the other system's. */
function requireOneSystem(components: Component[]): void {
  const versions = components.flatMap(({ product, version }) => product === "base-files" && version ? version : []);
  const other = versions.find((version) => parseInt(version) !== parseInt(versions[0]!));
  if (other === undefined) return;
  throw invalid(
    `It joins the lists of two releases: base-files is both ${quote(versions[0]!)} and ${quote(other)}. ` +
      "Scan each list by itself, or name one release for all with --distro.",
  );
}
