import { z } from "zod";
import type { Work } from "../base/mod.ts";
import type { InventorySubject } from "../model/mod.ts";
import { check } from "./errors.ts";
import type { Listing } from "./listing.ts";
import { type Entry, listingOf, requireFewEntries } from "./sbom_entries.ts";

const text = z.string().trim().nullish().transform((value) =>
  !value || /^(NOASSERTION|NONE)$/.test(value) ? "" : value
);

const packageSchema = z.object({
  SPDXID: text,
  name: text,
  versionInfo: text,
  supplier: text,
  originator: text,
  sourceInfo: text,
  primaryPackagePurpose: text,
  externalRefs: z.array(z.object({ referenceType: text, referenceLocator: text })).nullish(),
});

const documentSchema = z.object({
  name: text,
  documentDescribes: z.array(z.unknown()).nullish(),
  relationships: z.array(z.looseObject({})).nullish().catch(undefined),
  packages: z.array(z.unknown()).nullish(),
});

const KINDS = new Map<string, Entry["kind"]>([["OPERATING-SYSTEM", "operating-system"], ["FILE", "file"]]);

/** Reads the packages of an SPDX 2 document. */
export function* readSpdx(document: unknown, maxEntries: number): Work<Listing> {
  const { name, documentDescribes, relationships, packages } = check(documentSchema, document, "");
  requireFewEntries(packages?.length ?? 0, maxEntries);
  const described = documentDescribes?.[0] ??
    relationships?.find(({ relationshipType }) => relationshipType === "DESCRIBES")?.relatedSpdxElement;
  let subject: InventorySubject | undefined = name ? { type: "application", name } : undefined;
  const entries: Entry[] = [];
  for (const value of packages ?? []) {
    const listed = check(packageSchema, value, `packages[${entries.length}]`);
    const entry = entryOf(listed);
    entries.push(entry);
    if (listed.SPDXID === described) {
      const type = listed.primaryPackagePurpose === "CONTAINER" ? "container" : "application";
      const version = listed.versionInfo || undefined;
      subject = { type, name: listed.name, version, purl: entry.component.purl, bomRef: listed.SPDXID };
    }
    yield;
  }
  return listingOf(entries, subject);
}

function entryOf(listed: z.infer<typeof packageSchema>): Entry {
  // The type is what counts: the category is spelled both PACKAGE_MANAGER and PACKAGE-MANAGER.
  const references = (type: RegExp): string[] =>
    (listed.externalRefs ?? []).flatMap((each) => type.test(each.referenceType) ? each.referenceLocator : []);
  const [purl, ...purls] = references(/purl$/i);
  const [cpe, ...cpes] = [...references(/cpe23Type$/i), ...references(/cpe22Type$/i)];
  // This is how trivy names a source package.
  const [, source, source_version] = /^built package from: (\S+) (\S+)$/.exec(listed.sourceInfo) ?? [];
  return {
    kind: KINDS.get(listed.primaryPackagePurpose.replace("_", "-")) ?? "package",
    component: {
      vendor: organisation(listed.originator) || organisation(listed.supplier),
      product: listed.name,
      version: listed.versionInfo,
      purl,
      purls,
      cpe,
      cpes,
      bom_refs: listed.SPDXID ? [listed.SPDXID] : [],
      source,
      source_version,
    },
  };
}

/** The name in `Organization: Acme (mail@acme.example)`. A person is no vendor. */
function organisation(actor: string): string {
  return /^Organization:([^(]*)/.exec(actor)?.[1]?.trim() ?? "";
}
