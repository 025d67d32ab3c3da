import { isoTime } from "../../base/mod.ts";
import { parseCveId, type Score, type SourceInfo, type UpstreamCve } from "../../model/mod.ts";
import { readCnaAffected } from "../advisories/mod.ts";
import type { SourceFormat } from "../format.ts";
import { asObject, asObjects, asText, type Loose } from "../loose.ts";
import { englishText, readCwes, readReferences, readScore } from "./parts.ts";

export const CVE_LIST: SourceInfo = {
  id: "cve-list",
  title: "CVE List, with CISA's Vulnrichment",
  licence: "CVE terms of use; CC0-1.0 (Vulnrichment)",
  credit: "The CVE Program, The MITRE Corporation; CISA",
  max_age_days: 14,
};

/** CVE JSON 5. Members come in any order, so a long record may show only `containers` at its start. */
export const cve5Format: SourceFormat = {
  source: CVE_LIST,
  oneRecordPerFile: true,
  detect: ({ head }) =>
    /^\s*\{/.test(head) &&
    /"dataType"\s*:\s*"CVE_RECORD"|"cveMetadata"\s*:\s*\{\s*"(?!description|oneOf|\$ref)|"containers"\s*:\s*\{\s*"(cna|adp)"/
      .test(head.slice(0, 2048)),
  async read(file, sink): Promise<void> {
    const record = asObject(await file.json());
    const metadata = asObject(record.cveMetadata);
    const id = parseCveId(asText(metadata.cveId));
    if (!id) return sink.unreadable("no valid CVE id", file.path);
    if (asText(metadata.state).toUpperCase() === "RESERVED") return sink.skip("reserved, not yet published", id);
    const data = readRecord(metadata, asObject(record.containers));
    sink.add({ kind: "cve5", id, modified: data.modified, cves: [id], createsRecord: true, data });
  },
};

function readRecord(metadata: Loose, containers: Loose): UpstreamCve {
  const cna = asObject(containers.cna);
  const adps = asObjects(containers.adp);
  const all = [cna, ...adps];
  const status = asText(metadata.state).toUpperCase();
  const problems = all.flatMap((container) => asObjects(container.problemTypes))
    .flatMap((type) => asObjects(type.descriptions));
  const published = isoTime(metadata.datePublished) || isoTime(cna.datePublic);
  const modified = isoTime(metadata.dateUpdated) ||
    all.map((container) => isoTime(asObject(container.providerMetadata).dateUpdated)).sort().at(-1) || published;
  return {
    text: englishText(cna.descriptions) || englishText(cna.rejectedReasons),
    published,
    modified,
    scores: [...readScores(cna, "cna"), ...adps.flatMap((adp) => readScores(adp, "adp"))],
    cwes: readCwes(problems.map(({ cweId, description }) => asText(cweId) || asText(description))),
    references: readReferences(all.flatMap((container) => asObjects(container.references))),
    rejected: status === "REJECTED",
    status,
    solutions: asObjects(cna.solutions).map(({ value }) => asText(value)).filter((text) => text !== ""),
    statements: readCnaAffected(cna, adps),
  };
}

function readScores(container: Loose, by: Score["by"]): Score[] {
  return asObjects(container.metrics).flatMap((metric) =>
    [metric.cvssV3_1, metric.cvssV3_0, metric.cvssV4_0, metric.cvssV2_0].flatMap((cvss) =>
      cvss ? readScore(cvss, by) : []
    )
  );
}
