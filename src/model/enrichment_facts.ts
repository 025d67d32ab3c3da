import type { AffectedProduct } from "./affected.ts";
import type { CveRecord } from "./cve.ts";

/** Where a public exploit was found, best vetted first. */
export const EXPLOIT_GRADES = [
  "metasploit-exploit",
  "exploitdb-verified",
  "metasploit-auxiliary",
  "exploitdb",
  "reference",
  "github",
] as const;

export interface ExploitLink {
  url: string;
  grade: typeof EXPLOIT_GRADES[number];
  /** Within a grade, the higher the better. */
  merit: number;
}

export interface NucleiTemplate {
  id: string;
  shodan: string[];
}

export const RULE_FIELDS = ["yara_rule", "wazuh_rule", "elastic_rule", "sigma_rule"] as const;
export type RuleField = typeof RULE_FIELDS[number];

export interface DetectionRule {
  field: RuleField;
  text: string;
  /** How plainly it is about each of its CVEs: 3 for its title, 2 for a tag, 1 for its description. */
  about: Record<string, number>;
  /** Its publisher's own rating. Among rules of one language, the higher the better. */
  merit: number;
}

/** The roles that an ATT&CK technique can have for a CVE, with exploitation first. */
export const TECHNIQUE_ROLES = [
  "exploitation_technique",
  "primary_impact",
  "secondary_impact",
  "uncategorized",
] as const;

export interface TechniqueMapping {
  technique: string;
  role: typeof TECHNIQUE_ROLES[number];
  /** The date of the set of mappings, or `""`. */
  date: string;
}

/** The fields of a record that a site can set. The others follow from these. */
export type SiteFields = Partial<
  Omit<
    CveRecord,
    | "cve_id"
    | "cvss"
    | "severity"
    | "has_exploit"
    | "has_patch"
    | "logo_base64"
    | "changed_at"
    | "pending_fields"
    | "backfilled_fields"
    | "removed"
  >
>;

/** One entry of the site's overlay. `at` names its file and line, for messages. */
export interface SiteEntry<Fields> {
  at: string;
  fields: Fields;
}

export interface VendorFields {
  name?: string;
  website?: string;
  origin_country?: string;
  /** A `data:image/png;base64,` URI. */
  logo_base64?: string;
}

/** A product as a scan names it. With no range and no version, it is not affected. */
export type SiteProduct = Omit<AffectedProduct, "source" | "site">;

/** The kinds of fact that exploit indexes, rule sets, mappings and the site's overlay give. */
export interface EnrichmentFacts {
  exploit: ExploitLink;
  nuclei: NucleiTemplate;
  rule: DetectionRule;
  technique: TechniqueMapping;
  site_record: SiteEntry<SiteFields>;
  site_affected: { products: SiteProduct[] };
  site_vendor: SiteEntry<VendorFields> & { vendor: string };
}

const MAX_LINK_LENGTH = 2000;

/** A link that parsing would give back as it is, as most are. */
const PLAIN_LINK = /^https?:\/\/(?:(?!xn--)[a-z\d-]+\.)+[a-z]+(?:\/(?!\.)[\w.~+-]*)+(?:\?[\w.=&-]+)?$/;

/** An http or https link, with spaces, quotes and angle brackets encoded; undefined for anything else. */
export function webLink(text: string): string | undefined {
  if (text.length > MAX_LINK_LENGTH) return undefined;
  if (PLAIN_LINK.test(text)) return text;
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return undefined;
  const { href, username, password } = new URL(text);
  // What stands before an `@` reads as the host, and is not.
  if (username !== "" || password !== "") return undefined;
  return href.replace(/["'`]/g, (quote) => `%${quote.charCodeAt(0).toString(16)}`);
}

/** Text on one line, without the characters that steer a terminal or reorder what is shown. */
export function oneLine(text: string): string {
  if (!/[^ -~]| {2}/.test(text)) return text.trim();
  return text.replace(/[\s\p{Cc}\u200b\u202a-\u202e\u2066-\u2069]+/gu, " ").trim();
}
