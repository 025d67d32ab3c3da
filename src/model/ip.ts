import { z } from "zod";

export const THREAT_TYPES = [
  "scanner",
  "malware_dist",
  "botnet_c2",
  "phishing",
  "tor",
  "exploit_host",
  "c2_server",
  "spam",
  "brute_force",
  "mixed",
] as const;
export type ThreatType = typeof THREAT_TYPES[number];

/** An address as `GET /ip/{ip}` and the feed answer it. */
export const ipRecordSchema = z.object({
  ip: z.string(),
  threat_type: z.enum(THREAT_TYPES),
  threat_types: z.array(z.enum(THREAT_TYPES)).optional().describe("The differing types that make an address mixed"),
  confidence: z.number().int().min(0).max(100),
  sources: z.array(z.string()),
  cve_ids: z.array(z.string()),
  malware_families: z.array(z.string()),
  country_code: z.string(),
  asn: z.string(),
  org: z.string(),
  ports: z.array(z.number().int()),
  is_tor: z.boolean(),
  is_vpn: z.boolean(),
  last_seen: z.string().describe("UTC ISO 8601; empty if no list that holds the address has a date"),
  network: z.string().optional().describe("The narrowest listed range that holds the address"),
  withheld: z.string().optional().describe("Why no feed hands this address out"),
});
export type IpRecord = z.infer<typeof ipRecordSchema>;

export interface FeedFilter {
  threatType?: ThreatType;
  minConfidence?: number;
  includeRanges?: boolean;
}

export const BLOCKLIST_FORMATS = ["plain", "nftables", "ipset", "mikrotik", "csv"] as const;
export type BlocklistFormat = typeof BLOCKLIST_FORMATS[number];

/** What a firewall's sets may be called. The longest name made from it still fits ipset's 31 characters. */
export const SET_NAME = /^[A-Za-z][A-Za-z0-9_]{0,23}$/;

/** Below this, an address rests on one weak, old sighting, and blocking it is likelier to harm than to help. */
export const DEFAULT_BLOCKLIST_CONFIDENCE = 10;

/** Unlike the JSON feed, a blocklist by default holds ranges, and leaves out the least confident addresses. */
export interface BlocklistOptions extends FeedFilter {
  format: BlocklistFormat;
  family?: 4 | 6;
  /** Join neighbouring entries into ranges. */
  merge?: boolean;
  /** Keep at most this many entries, the most confident. */
  max?: number;
  /** The stem of the sets' names, matching {@link SET_NAME}. The default is `redoubt`. */
  setName?: string;
  /** Without this, a list with no entries is refused, since loading it would empty the firewall's set. */
  allowEmpty?: boolean;
}
