/** CSAF advisories about vendors' products: CISA's for industrial and medical devices, and any that a site adds. */
import { isoTime } from "../../base/mod.ts";
import { type Advisory, CSAF, severityOf, type SourceInfo } from "../../model/mod.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { asObject, asObjects, asText } from "../loose.ts";
import { type CsafDocument, isCsaf, readCsaf } from "./document.ts";
import { type Listing, listingOf } from "./listing.ts";
import { Remedies } from "./remediations.ts";
import { statementsOf } from "./statements.ts";

export const CISA_CSAF: SourceInfo = {
  id: "cisa-csaf",
  title: "CISA's industrial advisories",
  licence: "TLP:WHITE; republished advisories also cite their vendors' terms",
  credit: "CISA",
  max_age_days: 30,
};

const OTHER_CSAF: SourceInfo = {
  id: "csaf",
  title: "Other publishers' CSAF advisories",
  licence: "As each advisory states",
  credit: "Each advisory's publisher",
  max_age_days: null,
};

const isCisas = (address: string): boolean => /\bcisa(?:\.gov|gov\/)/i.test(address);

const advisories: SourceFormat = {
  source: OTHER_CSAF,
  oneRecordPerFile: true,
  isDocument: true,
  detect: isCsaf,
  async read(file, sink): Promise<void> {
    const document = readCsaf(await file.json());
    addAdvisory(document, isCisas(document.publisher.namespace) ? sink.from(CISA_CSAF) : sink);
  },
};

/** A publisher's list of its advisories, which shows those that the build was not given. */
const rolieFeed: SourceFormat = {
  source: OTHER_CSAF,
  detect: ({ head }) => /^\s*\{\s*"feed"\s*:/.test(head) && /urn:ietf:params:rolie/.test(head),
  async read(file, others): Promise<void> {
    const feed = asObject(asObject(await file.json()).feed);
    const sink = asObjects(feed.link).some(({ href }) => isCisas(asText(href))) ? others.from(CISA_CSAF) : others;
    const published = asObjects(feed.entry).map(({ id }) => asText(id).toUpperCase()).filter(Boolean);
    addDocuments(`feed ${asText(feed.id)}`, { published, held: [], modified: isoTime(feed.updated) }, sink);
  },
};

export const CSAF_FORMATS = [advisories, rolieFeed];

function addDocuments(
  id: string,
  { modified, ...ids }: { published: string[]; held: string[]; modified: string },
  sink: Sink,
): void {
  const data = { space: CSAF, ...ids };
  sink.add({ kind: "documents", id: `csaf ${id}`, modified, cves: [], createsRecord: false, isAboutFile: true, data });
}

function addAdvisory(document: CsafDocument, sink: Sink): void {
  const { id, title, modified, publisher, products, vulnerabilities } = document;
  const listings = new Map<string, Listing>();
  for (const product of products.values()) {
    const listing = listingOf(product, publisher.name);
    if (listing?.name) listings.set(product.id, listing);
  }
  const remedies = new Remedies(Array.from(listings.values(), ({ vendor, name }) => name.replace(vendor, "")));
  addDocuments(id, { published: [], held: [id.toUpperCase()], modified }, sink);
  if (vulnerabilities.length === 0) sink.skip("no vulnerability", id);

  // One flaw may have several entries, and those with no CVE id all go by the advisory's.
  const flaws = new Map<string, Advisory>();
  for (const vulnerability of vulnerabilities) {
    const { cve, description, status } = vulnerability;
    const statements = statementsOf(vulnerability, { id, listings, remedies });
    if (status.known_affected.some((productId) => !products.has(productId))) {
      sink.unreadable("a product is not in the product tree", `${id} ${cve ?? ""}`.trim());
    } else if (statements.length === 0) sink.skip("no affected product of a vendor", `${id} ${cve ?? ""}`.trim());
    if (statements.length === 0) continue;
    const flaw = flaws.get(cve ?? id) ?? { id: cve ?? id, statements: [], description: cve ? description : undefined };
    flaws.set(flaw.id, flaw);
    flaw.statements = flaw.statements.concat(statements);
    if (!cve) flaw.details ??= { summary: title, cvss: null, severity: "NONE" };
    for (const { score, version } of description.scores) {
      if (score > (flaw.details?.cvss ?? 0)) {
        flaw.details = { ...flaw.details, cvss: score, severity: severityOf(score, version) };
      }
    }
  }
  for (const data of flaws.values()) {
    const cves = data.description ? [data.id] : [];
    sink.add({
      kind: "advisory",
      id: `csaf ${data.id} ${publisher.namespace} ${id}`,
      modified,
      cves,
      createsRecord: true,
      data,
    });
  }
}
