/** Everything in a record beyond its description, dates, score, weaknesses and KEV flag. */
import type { AffectedProduct, CveFacts, Description, Fact, SiteFields, StoredCve } from "../../model/mod.ts";
import type { BuildContext } from "../context.ts";
import { describeVersions, namesVersions, productName } from "./affected_version.ts";
import { setDetails } from "./details.ts";
import { setExploit, setNuclei, setRules } from "./exploits.ts";
import { Logos, type LogoSource, logoUri } from "./logos.ts";
import { applyOverlay, mergeEntries } from "./overlay.ts";
import { fixesOf, patchOf } from "./patch.ts";
import { groupProducts, type ProductGroups } from "./products.ts";
import { type Profile, Profiles } from "./profiles.ts";
import { setTechnique } from "./technique.ts";
import { chooseVendor, hasVendor, otherNames, readableName, vendorFromCna } from "./vendor.ts";

export interface Evidence {
  id: string;
  facts: CveFacts;
  products: AffectedProduct[];
  /** NVD's, the CVE list's, then the advisories'. */
  descriptions: Description[];
}

/** What enriching a batch of records leaves for {@link finishEnrichment}. */
export interface EnrichmentNotes {
  /** The EPSS scores that the site sets, which outrank FIRST's. */
  siteEpss: [id: string, score: number][];
  logos: [key: string, source: LogoSource][];
  unusedProfiles: string[];
  warnings: string[];
}

/** Whether the site's overlay rejects the CVE or takes a rejection back; undefined if it says nothing of that. */
export function siteRejection({ site_record }: CveFacts): boolean | undefined {
  return site_record?.find(({ fields }) => fields.rejected !== undefined)?.fields.rejected;
}

const AWAITS_ANALYSIS = /^(received|(awaiting|undergoing) )/i;

/** Fills a record's vendor, version, patch, exploit, rule and profile fields, and then applies the site's overlay. */
export class Enricher {
  readonly #profiles: Profiles;
  readonly #logos = new Logos();
  readonly #siteEpss: EnrichmentNotes["siteEpss"] = [];
  readonly #warnings: string[] = [];

  constructor(siteVendors: Iterable<Fact<"site_vendor">>) {
    this.#profiles = new Profiles(siteVendors);
  }

  /** `record` arrives with its description, dates, score, weaknesses and KEV flag, and is changed in place. */
  enrich(record: StoredCve, evidence: Evidence): void {
    const { id, facts, descriptions } = evidence;
    const profiles = this.#profiles;
    const site = facts.site_record && mergeEntries(facts.site_record, id);
    const profile = profiles.of(setVendor(record, evidence, { profiles, site }));
    const groups = groupProducts(evidence.products, { profile, description: record.description, profiles });
    setVersions(record, groups);
    setPatch(record, evidence, { groups, profile });
    setProfile(record, profile, this.#logos);
    setExploit(record, facts, descriptions);
    setNuclei(record, id, facts);
    setRules(record, id, facts);
    if (site) applyOverlay(record, site);
    // After the overlay, since it follows from the weakness and the vector.
    if (site?.mitre_tactic === undefined) setTechnique(record, facts);
    setDetails(record, { facts, groups, descriptions, vendorKey: profile.key });
    if (site?.epss !== undefined) this.#siteEpss.push([id, site.epss]);
    if (record.description === "" && descriptions.length === 0 && (site || facts.site_affected)) {
      this.#warnings.push(
        `The overlay names ${id}, which no other source describes. Check the id, or give a description.`,
      );
    }
  }

  notes(): EnrichmentNotes {
    return {
      siteEpss: this.#siteEpss,
      logos: this.#logos.sources(),
      unusedProfiles: this.#profiles.unused(),
      warnings: this.#warnings,
    };
  }
}

/** Writes the `logo` table, from a record's `logo` to its `data:` URI, and warns of overlay entries that nothing used. */
export async function finishEnrichment(notes: EnrichmentNotes[], context: BuildContext): Promise<void> {
  for (const warning of notes.flatMap(({ warnings }) => warnings)) context.warn(warning);
  for (const [key, source] of new Map(notes.flatMap(({ logos }) => logos))) {
    context.rows.put("logo", key, await logoUri(source));
  }
  for (const profile of new Profiles(context.facts("site_vendor")).unused()) {
    if (notes.every(({ unusedProfiles }) => unusedProfiles.includes(profile))) {
      context.warn(`No record has the overlay's ${profile}. Check its spelling.`);
    }
  }
  for (const { cves: [id], data } of context.facts("site_record")) {
    if (!context.hasRecord(id!)) {
      context.warn(`${data.at} is not used, since ${id} has no record. Add one in an overlay.`);
    }
  }
}

/** Sets `vendor` and `vendors`, and returns the vendor as its source spells it. */
function setVendor(
  record: StoredCve,
  { facts, products }: Evidence,
  { profiles, site }: { profiles: Profiles; site?: SiteFields },
): string {
  const kevVendor = facts.kev?.[0]?.vendor ?? "";
  const context = { description: record.description, kevVendor, profiles };
  const [listed, cna] = [chooseVendor(products, context), facts.nvd?.[0]?.cna];
  const chosen = listed.spelling === "" && cna && !record.rejected ? vendorFromCna(cna, context) : listed;
  const spelling = site?.vendor ?? chosen.spelling;
  record.vendor = site?.vendor ?? (spelling && readableName(spelling, products, profiles));
  const spellings = [spelling, ...products.filter(hasVendor).map(({ vendor }) => vendor), kevVendor].filter(Boolean);
  record.vendors = otherNames(record.vendor, spellings, profiles);
  for (const each of spellings) profiles.markUsed(profiles.of(each));
  if (record.vendor === "") record.pending_fields.push("vendor");
  else if (chosen.isBorrowed) record.backfilled_fields.push("vendor");
  return spelling;
}

function setVersions(record: StoredCve, { own, foreign }: ProductGroups): void {
  const shown = own.find((group) => group[0]!.site || group.some(namesVersions)) ??
    [...own, ...foreign].find((group) => group.some(productName)) ?? [];
  record.affected_version = describeVersions(shown.filter((product) => namesVersions(product) || productName(product)));
  const isUpstream = shown.every(({ site, source }) => !site && (source === "cpe" || source === "cna"));
  if (record.affected_version === "") record.pending_fields.push("affected_version");
  else if (!isUpstream) record.backfilled_fields.push("affected_version");
}

function setPatch(
  record: StoredCve,
  { facts, descriptions }: Evidence,
  { groups, profile }: { groups: ProductGroups; profile: Profile },
): void {
  const patch = patchOf({
    fixedProducts: groups.own.find((group) => group.some((product) => fixesOf(product).length > 0)) ?? [],
    description: record.description,
    descriptions,
    vendorKey: profile.key,
    solutions: facts.cve5?.[0]?.solutions ?? [],
    awaitsAnalysis: AWAITS_ANALYSIS.test(facts.nvd?.[0]?.status ?? ""),
  });
  Object.assign(record, patch);
}

function setProfile(record: StoredCve, profile: Profile, logos: Logos): void {
  record.website = profile.website ?? "";
  record.origin_country = profile.origin_country ?? "";
  record.logo = logos.keyOf(profile);
}
