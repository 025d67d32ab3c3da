import type { SourceInfo, ThreatType } from "../../model/mod.ts";

/** How a file is written, which decides the reader. */
export type Layout =
  | "addresses"
  | "c2_tracker"
  | "c2intelfeeds"
  | "dshield"
  | "feodo"
  | "geo"
  | "indicators"
  | "ipsum"
  | "maltrail_trail"
  | "misp"
  | "sightings"
  | "spamhaus_json"
  | "threatfox_csv"
  | "threatfox_json"
  | "tor_exits"
  | "urlhaus";

/** One way in which a feed is published. A file is of this form if it matches every pattern given. */
export interface Form {
  layout: Layout;
  /** Matches the start of the content. */
  head?: RegExp;
  /** Matches the path, less any `.gz`. Only for lists whose content does not say what they are. */
  path?: RegExp;
  /** A bare copy of what the feed also publishes in detail. */
  extract?: boolean;
}

/** What a file's addresses are: threats, VPN exits, space never to block, or the rows of an ASN or country table. */
export const FEED_KINDS = ["threats", "vpn", "never_block", "geo"] as const;
export type FeedKind = typeof FEED_KINDS[number];

/** A source of addresses, and how far it is trusted. */
export interface Feed extends SourceInfo {
  kind: FeedKind;
  type?: ThreatType;
  /** The confidence that this feed alone gives when fresh. */
  weight?: number;
  /** Shared by feeds that draw on the same observations. The default is the id. */
  witness?: string;
  /** Made of other lists. */
  derived?: boolean;
  cves?: string[];
  families?: string[];
}

/** A public feed that is known without being declared. */
export interface KnownFeed extends Feed {
  /** The licence forbids commercial use or passing the data on, or none is stated. */
  restrictive: boolean;
  /** Where the publisher offers it, and a name for each file. Empty for a feed that is only read, never fetched. */
  downloads: { url: string; file: string }[];
  forms: Form[];
}
