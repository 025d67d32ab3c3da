import type { AdvisoryFacts } from "./advisory_facts.ts";
import type { Statement } from "./affected.ts";
import type { EnrichmentFacts } from "./enrichment_facts.ts";

export interface Score {
  /** Who scored it: NVD's own analysis, the CNA or an ADP. */
  by: "nvd" | "cna" | "adp";
  version: "2.0" | "3.0" | "3.1" | "4.0";
  score: number;
  vector: string;
}

/** What any source may say about the flaw itself. Times are UTC ISO 8601, and whatever is unknown is empty. */
export interface Description {
  text: string;
  published: string;
  modified: string;
  scores: Score[];
  cwes: string[];
  /** The links that have one of these tags, whatever the source's spelling, and the first few that have none. */
  references: { url: string; tags: ("exploit" | "patch" | "vendor-advisory" | "mitigation")[] }[];
}

/** A record of NVD or of the CVE list. */
export interface UpstreamCve extends Description {
  rejected: boolean;
  /** NVD's `vulnStatus`, or the CVE list's `state`. */
  status: string;
  solutions: string[];
  /** In NVD's records: the CNA's mail address or UUID, and the vendors in NVD's copy of the CNA's products. */
  cna?: { id: string; vendors: string[] };
  statements: Statement[];
}

export interface KevEntry {
  vendor: string;
  product: string;
  description: string;
  required_action: string;
  added: string;
  due: string;
  /** CISA knows of its use in ransomware campaigns. */
  ransomware: boolean;
  cwes: string[];
}

/** The data of each kind of fact. */
export interface FactData extends AdvisoryFacts, EnrichmentFacts {
  nvd: UpstreamCve;
  cve5: UpstreamCve;
  kev: KevEntry;
  /** Every id of a complete KEV catalogue, which shows what CISA has since taken out. */
  kev_catalogue: string[];
}
export type FactKind = keyof FactData;

/** One record of one source. Of the facts that share a kind and an id, the build keeps the newest. */
export interface Fact<K extends FactKind = FactKind> {
  kind: K;
  id: string;
  /** UTC ISO 8601, or `""`. Ties are broken by content, so the order of the files never matters. */
  modified: string;
  /** The canonical ids of the CVEs that it is about. */
  cves: string[];
  /** Whether a CVE that only this fact names gets a record. */
  createsRecord: boolean;
  /** It describes its file, and is not counted among the source's records. */
  isAboutFile?: true;
  data: FactData[K];
}

/** All that is known of one CVE, each kind in the order of its facts' ids. */
export type CveFacts = { [K in FactKind]?: FactData[K][] };
