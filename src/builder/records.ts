/** The job that merges a batch of CVEs into their records and rows. */
import type { CveFacts, Fact, FactKind } from "../model/mod.ts";
import { type AffectedNotes, AffectedWriter } from "./affected/mod.ts";
import { baseRecord, isRejected, upstreamRecords } from "./base_record.ts";
import type { JobContext } from "./context.ts";
import { Enricher, type EnrichmentNotes, siteRejection } from "./enrichment/mod.ts";
import { type FactFile, FactFiles, type Place } from "./fact_files.ts";
import { Coverage } from "./report.ts";
import { RowWriter, type Run } from "./rows.ts";

/** A fact's kind and place, and whether other CVEs have it too. */
type FactRef = [kind: FactKind, place: Place, isShared: boolean];

export interface CveBatch {
  /** In the order of their ids. */
  cves: [id: string, facts: FactRef[]][];
  factFiles: FactFile[];
  siteVendors: Fact<"site_vendor">[];
}

export interface Merged {
  runs: Run[];
  affected: AffectedNotes;
  enrichment: EnrichmentNotes;
  coverage: Record<string, number>;
}

export function mergeRecords({ cves, factFiles, siteVendors }: CveBatch, { stem }: JobContext): Merged {
  using files = new FactFiles(factFiles);
  const factsOf = factReader(files);
  const rows = new RowWriter(stem);
  const affected = new AffectedWriter(rows);
  const enricher = new Enricher(siteVendors);
  const coverage = new Coverage();
  function* records(): Generator<[id: string, json: string]> {
    for (const [id, refs] of cves) {
      const facts = factsOf(refs);
      const rejected = siteRejection(facts) ?? isRejected(facts);
      const { products, descriptions, digest } = affected.addCve(id, facts, { rejected });
      const record = baseRecord(facts, descriptions);
      record.ranges_digest = digest;
      enricher.enrich(record, { id, facts, products, descriptions: [...upstreamRecords(facts), ...descriptions] });
      coverage.count(record);
      yield [id, JSON.stringify(record)];
    }
  }
  rows.putSorted("cve", records());
  return { runs: rows.finish(), affected: affected.notes(), enrichment: enricher.notes(), coverage: coverage.totals() };
}

/** One erratum may name hundreds of neighbouring CVEs, so a shared fact is parsed once. Nothing may change it. */
function factReader(files: FactFiles): (refs: FactRef[]) => CveFacts {
  const shared = new Map<string, unknown>();
  const dataOf = ([, place, isShared]: FactRef): unknown => {
    if (!isShared) return JSON.parse(files.json(place));
    const key = place.join();
    if (!shared.has(key)) shared.set(key, JSON.parse(files.json(place)));
    return shared.get(key);
  };
  return (refs) => {
    const facts: Record<string, unknown[]> = {};
    for (const ref of refs) (facts[ref[0]] ??= []).push(dataOf(ref));
    return facts;
  };
}
