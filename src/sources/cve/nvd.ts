import { isoTime } from "../../base/mod.ts";
import { parseCveId, type Score, type SourceInfo, type UpstreamCve } from "../../model/mod.ts";
import { readConfigurations } from "../advisories/mod.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { eachElement } from "../json_stream.ts";
import { asObject, asObjects, asText, type Loose } from "../loose.ts";
import { englishText, readCwes, readReferences, readScore } from "./parts.ts";

export const NVD: SourceInfo = {
  id: "nvd",
  title: "National Vulnerability Database",
  licence: "Public domain; CVE terms of use",
  credit: "NIST. This product uses data from the NVD but is not endorsed or certified by the NVD.",
  max_age_days: 14,
};

const NVD_ITSELF = "nvd@nist.gov";
const CISA_ADP = "134c704f-9b21-4f2e-91b3-4a467353bcc0";

/** NVD 2.0: year files, change feeds and API responses share one envelope. */
export const nvd2Format: SourceFormat = {
  source: NVD,
  detect: ({ head }) =>
    /^\s*\{/.test(head) &&
    /"format"\s*:\s*"NVD_CVE"|"vulnerabilities"\s*:\s*\[\s*\{\s*"cve"\s*:\s*\{/.test(head.slice(0, 1024)),
  async read(file, sink): Promise<void> {
    const envelope = await eachElement(file, "vulnerabilities", (item) => {
      const cve = asObject(asObject(item).cve);
      addRecord(sink, cve.id, readNvd2(cve));
    });
    sink.dated(isoTime(envelope.timestamp));
  },
};

/** NVD's retired 1.1 feeds. A record competes with its 2.0 copy by date. */
export const nvd1Format: SourceFormat = {
  source: NVD,
  detect: ({ head }) => /^\s*\{/.test(head) && /"CVE_Items"\s*:\s*\[/.test(head.slice(0, 1024)),
  async read(file, sink): Promise<void> {
    const envelope = await eachElement(file, "CVE_Items", (element) => {
      const item = asObject(element);
      addRecord(sink, asObject(asObject(item.cve).CVE_data_meta).ID, readNvd1(item));
    });
    sink.dated(isoTime(envelope.CVE_data_timestamp));
  },
};

function addRecord(sink: Sink, rawId: unknown, data: UpstreamCve): void {
  const id = parseCveId(asText(rawId));
  if (id) sink.add({ kind: "nvd", id, modified: data.modified, cves: [id], createsRecord: true, data });
  else sink.unreadable("no valid CVE id", asText(rawId));
}

function readNvd2(cve: Loose): UpstreamCve {
  const status = asText(cve.vulnStatus);
  const metrics = Object.values(asObject(cve.metrics)).flatMap((list) => primaryFirst(asObjects(list)));
  const weaknesses = primaryFirst(asObjects(cve.weaknesses)).flatMap((weakness) => asObjects(weakness.description));
  const cnaProducts = asObjects(cve.affected).flatMap(({ affectedData }) => asObjects(affectedData));
  return {
    text: englishText(cve.descriptions),
    published: isoTime(cve.published),
    modified: isoTime(cve.lastModified),
    scores: metrics.flatMap((metric) => readScore(metric.cvssData, scorer(metric))),
    cwes: readCwes(weaknesses.map(({ value }) => asText(value))),
    references: readReferences(asObjects(cve.references)),
    rejected: status.toLowerCase() === "rejected",
    status,
    solutions: [],
    cna: { id: asText(cve.sourceIdentifier), vendors: [...new Set(cnaProducts.map(({ vendor }) => asText(vendor)))] },
    statements: readConfigurations(cve.configurations),
  };
}

function primaryFirst(entries: Loose[]): Loose[] {
  return entries.sort((a, b) => Number(b.type === "Primary") - Number(a.type === "Primary"));
}

/** By `source`, since NVD also marks a trusted CNA's score as `Primary`. */
function scorer({ source, type }: Loose): Score["by"] {
  if (source === NVD_ITSELF || (source === undefined && type !== "Secondary")) return "nvd";
  return source === CISA_ADP ? "adp" : "cna";
}

function readNvd1(item: Loose): UpstreamCve {
  const cve = asObject(item.cve);
  const impact = asObject(item.impact);
  const text = englishText(asObject(cve.description).description_data);
  const rejected = /^(\*\* REJECT(ED)? \*\*|Rejected reason:)/.test(text);
  const weaknesses = asObjects(asObject(cve.problemtype).problemtype_data).flatMap((type) =>
    asObjects(type.description)
  );
  return {
    text,
    published: isoTime(item.publishedDate),
    modified: isoTime(item.lastModifiedDate),
    scores: [
      ...readScore(asObject(impact.baseMetricV3).cvssV3, "nvd"),
      ...readScore(asObject(impact.baseMetricV2).cvssV2, "nvd"),
    ],
    cwes: readCwes(weaknesses.map(({ value }) => asText(value))),
    references: readReferences(asObjects(asObject(cve.references).reference_data)),
    rejected,
    status: rejected ? "Rejected" : "",
    solutions: [],
    statements: readConfigurations(item.configurations),
  };
}
