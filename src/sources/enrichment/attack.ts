import { isoTime } from "../../base/mod.ts";
import { parseCveId, TECHNIQUE_ROLES, type TechniqueMapping } from "../../model/mod.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { asObject, asObjects, asText } from "../loose.ts";
import { type CsvHeader, csvRows, findHeader } from "../text.ts";
import { NAMES_NO_CVE } from "./mentions.ts";
import { ENRICHMENT_SOURCES } from "./sources.ts";

const TECHNIQUE = /\bT\d{4}(\.\d{3})?\b/;

/** The Mappings Explorer's JSON. */
export const attackJsonFormat: SourceFormat = {
  source: ENRICHMENT_SOURCES.attack,
  detect: ({ head }) => /^\s*\{\s*"metadata"/.test(head) && /"mapping_framework"\s*:/.test(head),
  async read(file, sink): Promise<void> {
    const { metadata, mapping_objects } = asObject(await file.json());
    if (!Array.isArray(mapping_objects)) throw new Error('it has no "mapping_objects" array');
    const { mapping_framework, technology_domain, last_update } = asObject(metadata);
    const date = isoTime(asText(last_update).replace(/^(\d\d)\/(\d\d)\/(\d{4})$/, "$3-$1-$2"));
    const set = `${asText(technology_domain)} ${asText(mapping_framework)}`;
    const byCve = new Map<string, Record<string, string>>();
    for (const { capability_id, mapping_type, attack_object_id } of asObjects(mapping_objects)) {
      const cve = asText(capability_id);
      byCve.set(cve, { [asText(mapping_type)]: asText(attack_object_id), ...byCve.get(cve) });
    }
    for (const [cve, firstOf] of byCve) addBest(sink, { set, cve, date }, (role) => firstOf[role] ?? "");
  },
};

function csvHeader(head: string): CsvHeader | undefined {
  if (!/exploitation.technique/i.test(head.slice(0, 4096))) return undefined;
  return findHeader(head, (columns) => columns.includes("cveid") && columns.includes("exploitationtechnique"));
}

/** The older `AttackToCveMappings.csv`, which has a column for each role. */
export const attackCsvFormat: SourceFormat = {
  source: ENRICHMENT_SOURCES.attack,
  detect: ({ head }) => csvHeader(head) !== undefined,
  async read(file, sink): Promise<void> {
    for await (const { cells } of csvRows(file, csvHeader(file.head)!)) {
      addBest(sink, { set: "table", cve: cells.cveid!, date: "" }, (role) => cells[role.replace("_", "")] ?? "");
    }
  },
};

/** Adds the first technique of the best role that has one. */
function addBest(
  sink: Sink,
  { set, cve, date }: { set: string; cve: string; date: string },
  techniquesOf: (role: TechniqueMapping["role"]) => string,
): void {
  const id = parseCveId(cve);
  if (!id) return sink.skip(NAMES_NO_CVE, cve);
  const [data] = TECHNIQUE_ROLES.flatMap((role) => {
    const technique = TECHNIQUE.exec(techniquesOf(role))?.[0];
    return technique ? [{ technique, role, date }] : [];
  });
  if (!data) return sink.skip("it names no technique", id);
  sink.add({ kind: "technique", id: `${set} ${id}`, modified: date, cves: [id], createsRecord: false, data });
}

/** CAPEC in STIX, recognised so that the report can say why it is not used. */
export const capecFormat: SourceFormat = {
  source: ENRICHMENT_SOURCES.capec,
  detect: ({ head }) => /"id"\s*:\s*"bundle--/.test(head.slice(0, 256)) && /"source_name"\s*:\s*"capec"/.test(head),
  read(file, sink): Promise<void> {
    sink.skip("not used: it maps no CVE, and the commonest weaknesses reach no technique through it", file.name);
    return Promise.resolve();
  },
};
