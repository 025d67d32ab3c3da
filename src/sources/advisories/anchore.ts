import { isoTime } from "../../base/mod.ts";
import { parseCveId, WORDPRESS } from "../../model/mod.ts";
import type { SourceFormat } from "../format.ts";
import { readReferences } from "../cve/parts.ts";
import { asObject, asObjects, asText, asTexts } from "../loose.ts";
import { readConfigurations } from "./cpe_configurations.ts";
import { slugInLinks } from "./wordpress_slug.ts";

/** Anchore's CPE configurations for a CVE that NVD has not analysed, or has got wrong. */
export const anchoreOverride: SourceFormat = {
  source: {
    id: "anchore-overrides",
    title: "Anchore's NVD data overrides",
    licence: "CC0-1.0",
    credit: "Anchore",
    max_age_days: 30,
  },
  oneRecordPerFile: true,
  detect: ({ head }) => /^\s*\{\s*"(?:_annotation|cve)"/.test(head) && head.includes('"_annotation"'),
  async read(file, sink): Promise<void> {
    const record = asObject(await file.json());
    const annotation = asObject(record._annotation);
    const id = parseCveId(asText(annotation.cve_id));
    if (!id) return sink.unreadable("no CVE id", file.path);
    const statements = readConfigurations(asObject(record.cve).configurations, "anchore");
    // With no products it can still be all that is known of the CVE.
    if (statements.length === 0 && !asText(annotation.description)) return sink.skip("no usable configurations", id);

    const links = [
      ...asTexts(annotation.references),
      ...asObjects(asObject(record.cve).references).map(({ url }) => asText(url)),
    ];
    const slug = slugInLinks(links);
    for (const statement of statements) if (slug && statement.space === WORDPRESS) statement.package = slug;

    const [published, modified] = [isoTime(annotation.published), isoTime(annotation.modified)];
    const description = {
      text: asText(annotation.description),
      published,
      modified,
      scores: [],
      cwes: [],
      references: readReferences(links.map((url) => ({ url }))),
    };
    sink.add({
      kind: "cpe_override",
      id,
      modified,
      cves: [id],
      createsRecord: true,
      data: { statements, description },
    });
  },
};
