import { z } from "zod";
import type { InventorySubject } from "../../model/mod.ts";
import { purlComponent } from "../components.ts";
import { check } from "../errors.ts";
import type { Listing } from "../listing.ts";
import { itemsOf, member } from "../syntax.ts";
import { type Entry, listingOf } from "./entries.ts";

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
  relationships: z.custom<unknown[]>(Array.isArray).nullish().catch(undefined),
});

const KINDS = new Map<string, Entry["kind"]>([["OPERATING-SYSTEM", "operating-system"], ["FILE", "file"]]);

/** The references to package managers that SPDX had before purls: the purl type, and where name and version are. */
const LOCATORS = new Map<string, [string, RegExp]>([
  ["maven-central", ["maven", /^([^:]+:[^:]+)(?::([^:]+))?$/]],
  ["npm", ["npm", /^(@?[^@]+)(?:@(.+))?$/]],
  ["nuget", ["nuget", /^([^/]+)(?:\/(.+))?$/]],
]);

/** Reads the packages of an SPDX 2 document, as JSON or YAML spells it. */
export function readSpdx(document: unknown): Listing {
  const { name, documentDescribes, relationships } = check(documentSchema, document, "");
  const described = documentDescribes?.[0] ??
    member(relationships?.find((each) => member(each, "relationshipType") === "DESCRIBES"), "relatedSpdxElement");
  let subject: InventorySubject | undefined = name ? { type: "application", name } : undefined;
  const entries: Entry[] = [];
  for (const listed of itemsOf(document, "packages", packageSchema)) {
    const entry = entryOf(listed);
    entries.push(entry);
    if (listed.SPDXID === described) {
      const type = listed.primaryPackagePurpose === "CONTAINER" ? "container" : "application";
      const version = listed.versionInfo || undefined;
      subject = { type, name: listed.name, version, purl: entry.component.purl, bomRef: listed.SPDXID };
    }
  }
  return listingOf(entries, subject);
}

function entryOf(listed: z.infer<typeof packageSchema>): Entry {
  // The type is what counts: the category is spelled both PACKAGE_MANAGER and PACKAGE-MANAGER.
  const references = (type: RegExp): string[] =>
    (listed.externalRefs ?? []).flatMap((each) => type.test(each.referenceType) ? each.referenceLocator : []);
  const [purl, ...purls] = [...references(/purl$/i), ...(listed.externalRefs ?? []).flatMap(purlsOfLocator)];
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

function purlsOfLocator(
  { referenceType, referenceLocator }: Record<"referenceType" | "referenceLocator", string>,
): string[] {
  const [type, pattern] = LOCATORS.get(referenceType.split("/").at(-1)!) ?? [];
  const [, name, version] = pattern?.exec(referenceLocator) ?? [];
  return type && name ? [purlComponent(type, name, version).purl!] : [];
}

/** The name in `Organization: Acme (mail@acme.example)`. A person is no vendor. */
function organisation(actor: string): string {
  return /^Organization:([^(]*)/.exec(actor)?.[1]?.trim() ?? "";
}
