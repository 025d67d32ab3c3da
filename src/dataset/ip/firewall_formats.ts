import { csvCell } from "../../base/mod.ts";
import type { BlocklistFormat, IpRecord } from "../../model/mod.ts";

/** The entries of one address family, and the set that takes them. */
export interface FirewallSet {
  /** The stem of the set's name. */
  name: string;
  family: 4 | 6;
  size: number;
}

/** The text around and between the entries of a file that loads one set for each family. */
export interface SetFormat {
  start(set: FirewallSet): string;
  entry(cidr: string, set: FirewallSet): string;
  end(set: FirewallSet): string;
  /** Comes after the entries of every family, so that a file that was cut short replaces nothing. */
  commit(set: FirewallSet): string;
}

/**
 * ipset refuses to `create` a set that exists with another `maxelem`, even with `-exist`, so a limit that followed the
 * list's size would fail on the day that it changed. This one is only a ceiling: it reserves no memory.
 */
const IPSET_MAXELEM = 2 ** 26;

const setName = ({ name, family }: FirewallSet): string => `${name}_v${family}`;
const menu = ({ family }: FirewallSet): string => `/${family === 4 ? "ip" : "ipv6"} firewall address-list\n`;

export const SET_FORMATS: Record<Exclude<BlocklistFormat, "plain" | "csv">, SetFormat> = {
  // nft runs a file as one transaction, and runs nothing of one that was cut short between the braces.
  nftables: {
    start: (set) =>
      `add table inet redoubt\nadd set inet redoubt ${setName(set)} { type ipv${set.family}_addr; flags interval; }\n` +
      `flush set inet redoubt ${setName(set)}` +
      (set.size > 0 ? `; add element inet redoubt ${setName(set)} {\n` : "\n"),
    entry: (cidr) => `  ${cidr},\n`,
    end: ({ size }) => size > 0 ? "}\n" : "",
    commit: () => "",
  },
  ipset: {
    start(set): string {
      const hashSize = 2 ** Math.max(10, Math.ceil(Math.log2(set.size / 2)));
      const type = `hash:net family ${
        set.family === 4 ? "inet" : "inet6"
      } hashsize ${hashSize} maxelem ${IPSET_MAXELEM}`;
      const name = setName(set);
      return `create ${name} ${type} -exist\ncreate ${name}_new ${type} -exist\nflush ${name}_new\n`;
    },
    entry: (cidr, set) => `add ${setName(set)}_new ${cidr}\n`,
    end: () => "",
    commit: (set) => `swap ${setName(set)}_new ${setName(set)}\ndestroy ${setName(set)}_new\n`,
  },
  // RouterOS has no swap. The new list is whole before the old one goes, so rules that match both never see a gap.
  mikrotik: {
    start: (set) => `${menu(set)}remove [find list=${set.name}_new]\n`,
    entry: (cidr, { name }) => `add list=${name}_new address=${cidr}\n`,
    end: () => "",
    commit: (set) => `${menu(set)}remove [find list=${set.name}]\nset [find list=${set.name}_new] list=${set.name}\n`,
  },
};

const CSV_COLUMNS = [
  "ip",
  "threat_type",
  "confidence",
  "sources",
  "cve_ids",
  "malware_families",
  "country_code",
  "asn",
  "org",
  "ports",
  "is_tor",
  "is_vpn",
  "last_seen",
  "network",
] as const;

export const CSV_HEADER = `${CSV_COLUMNS.join()}\r\n`;

export function csvLine(record: IpRecord): string {
  const cells = CSV_COLUMNS.map((column) => {
    const value = record[column] ?? "";
    return csvCell(Array.isArray(value) ? value.join("|") : String(value));
  });
  return `${cells.join()}\r\n`;
}
