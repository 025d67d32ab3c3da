/** CSAF 2, as far as all its publishers use it alike. */
import { isoTime } from "../../base/mod.ts";
import { type Description, parseCveId } from "../../model/mod.ts";
import { readCwes, readScore } from "../cve/parts.ts";
import type { InputFile } from "../format.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";
import { type CsafProduct, readProductGroups, readProductTree } from "./product_tree.ts";

export type { CsafProduct };

const STATUSES = [
  "known_affected",
  "first_affected",
  "last_affected",
  "fixed",
  "first_fixed",
  "recommended",
  "known_not_affected",
  "under_investigation",
] as const;
export type CsafStatus = typeof STATUSES[number];

/** A remediation or a threat. */
export interface CsafRemark {
  /** Such as `vendor_fix`, `no_fix_planned` or `impact`. */
  category: string;
  details: string;
  url: string;
  /** Its own and those of its groups. With none it is about every product. */
  productIds: string[];
}

export interface CsafVulnerability {
  /** Canonical; undefined if it has none. */
  cve: string | undefined;
  title: string;
  /** The ids of the products that have each status. */
  status: Record<CsafStatus, string[]>;
  remediations: CsafRemark[];
  threats: CsafRemark[];
  description: Description;
}

export interface CsafDocument {
  id: string;
  title: string;
  /** Such as `csaf_security_advisory` and `csaf_vex`. */
  category: string;
  publisher: { name: string; namespace: string };
  /** UTC ISO 8601, or `""`. */
  modified: string;
  /** The publisher's own word for the whole document, or `""`. */
  severity: string;
  /** Its TLP label, which says how widely it may be shared, or `""`. */
  tlp: string;
  products: Map<string, CsafProduct>;
  vulnerabilities: CsafVulnerability[];
}

/** The members of a document come in any order, so its version may lie past the head. */
export function isCsaf({ head }: InputFile): boolean {
  return /^\s*\{\s*"(?:\$schema|document|product_tree|vulnerabilities)"/.test(head) &&
    /"(?:csaf_version|product_tree|product_status)"\s*:/.test(head);
}

/** Throws if it has no tracking id. */
export function readCsaf(json: unknown): CsafDocument {
  const root = asObject(json);
  const { tracking, publisher, title, category, aggregate_severity, distribution } = asObject(root.document);
  const { id, current_release_date, initial_release_date } = asObject(tracking);
  if (asText(id) === "") throw new Error("it has no tracking id");
  const tree = asObject(root.product_tree);
  const context = {
    groups: readProductGroups(tree),
    published: isoTime(initial_release_date),
    modified: isoTime(current_release_date),
  };
  return {
    id: asText(id),
    title: asText(title),
    category: asText(category),
    publisher: { name: asText(asObject(publisher).name), namespace: asText(asObject(publisher).namespace) },
    modified: context.modified,
    severity: asText(asObject(aggregate_severity).text),
    tlp: asText(asObject(asObject(distribution).tlp).label),
    products: readProductTree(tree),
    vulnerabilities: asObjects(root.vulnerabilities).map((each) => readVulnerability(each, context)),
  };
}

function readVulnerability(
  vulnerability: Loose,
  { groups, published, modified }: { groups: Map<string, string[]>; published: string; modified: string },
): CsafVulnerability {
  const remarks = (list: unknown): CsafRemark[] =>
    asObjects(list).map(({ category, details, url, product_ids, group_ids }) => ({
      category: asText(category),
      details: asText(details),
      url: asText(url),
      productIds: asTexts(product_ids).concat(asTexts(group_ids).flatMap((id) => groups.get(id) ?? [])),
    }));
  const status = asObject(vulnerability.product_status);
  const notes = asObjects(vulnerability.notes);
  const note = ["description", "summary", "general"].flatMap((kind) =>
    notes.filter(({ category }) => category === kind)
  );
  // CSAF 2.1 moved the scores into `metrics`, and allows several weaknesses.
  const scores = [
    ...asObjects(vulnerability.scores),
    ...asObjects(vulnerability.metrics).map(({ content }) => asObject(content)),
  ];
  return {
    cve: parseCveId(asText(vulnerability.cve)),
    title: asText(vulnerability.title),
    status: Object.fromEntries(STATUSES.map((name) => [name, asTexts(status[name])])) as CsafVulnerability["status"],
    remediations: remarks(vulnerability.remediations),
    threats: remarks(vulnerability.threats),
    description: {
      text: asText(note[0]?.text),
      published: isoTime(vulnerability.release_date) || published,
      modified,
      scores: scores.flatMap(({ cvss_v3, cvss_v4, cvss_v2 }) => readScore(cvss_v3 ?? cvss_v4 ?? cvss_v2, "adp")),
      cwes: readCwes([asObject(vulnerability.cwe), ...asObjects(vulnerability.cwes)].map(({ id }) => asText(id))),
      references: [],
    },
  };
}
