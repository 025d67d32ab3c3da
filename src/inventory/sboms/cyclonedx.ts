import { z } from "zod";
import type { Component, InventorySubject } from "../../model/mod.ts";
import { parsePurl } from "../../naming/mod.ts";
import { purlComponent } from "../components.ts";
import { fieldsOf, unreadOf } from "../cyclonedx_properties.ts";
import { check } from "../errors.ts";
import { requireFewComponents } from "../limits.ts";
import type { Listing } from "../listing.ts";
import { optionalText as text } from "../syntax.ts";
import { type Entry, goStandardLibraries, listingOf } from "./entries.ts";

const organisation = z.object({ name: text }).nullish();
/** Checking its items here would copy a list that may be too long to read. */
const children = z.custom<unknown[]>(Array.isArray, "Expected a list").nullish();
const propertyList = z.array(z.object({ name: text, value: z.unknown().optional() })).nullish();

const documentSchema = z.object({
  serialNumber: z.unknown().optional(),
  metadata: z.object({ component: z.unknown().optional(), properties: propertyList }).nullish(),
  components: children,
});

const componentSchema = z.object({
  "bom-ref": text,
  type: text,
  group: text,
  name: text,
  version: text,
  purl: text,
  cpe: text,
  publisher: text,
  manufacturer: organisation,
  supplier: organisation,
  properties: propertyList,
  evidence: z.object({ occurrences: z.array(z.object({ location: text })).nullish() }).nullish(),
  components: children,
});
type Listed = z.infer<typeof componentSchema>;

/** Reads a CycloneDX document: its components at any depth, and its subject where that is a package itself. */
export function readCycloneDx(document: unknown): Listing {
  const { serialNumber, metadata, components } = check(documentSchema, document, "");
  const subject = metadata?.component;
  const queue: { value: unknown; path: string }[] = [];
  const enqueue = (values: unknown[], path: string): void =>
    values.forEach((value, index) => requireFewComponents(queue.push({ value, path: `${path}[${index}]` })));
  enqueue(components ?? [], "components");
  if (subject) queue.push({ value: subject, path: "metadata.component" });

  const entries: Entry[] = [];
  const goVersions = new Set<string>();
  // The queue grows as it is walked, so that no depth of nesting can overflow the stack.
  for (const { value, path } of queue) {
    const listed = check(componentSchema, value, path);
    enqueue(listed.components ?? [], `${path.length > 200 ? "…" : path}.components`);
    if (value !== subject || isPackage(listed)) entries.push(entryOf(listed));
    goVersions.add(property(listed, "syft:metadata:goCompiledVersion"));
  }
  const described = subject ? subjectOf(check(componentSchema, subject, "metadata.component")) : undefined;
  const listing = listingOf(
    [...entries, ...goStandardLibraries(goVersions)],
    described && { ...described, serial: serialOf(serialNumber) },
  );
  return { ...listing, unread: unreadOf(metadata?.properties ?? []) };
}

/** The UUID in a document's `serialNumber`. */
export function serialOf(serialNumber: unknown): string | undefined {
  return /^urn:uuid:([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/.exec(String(serialNumber).toLowerCase())?.[1];
}

function subjectOf({ type, name, version, purl, "bom-ref": bomRef }: Listed): InventorySubject {
  return { type, name, version: version || undefined, purl: purl || undefined, bomRef: bomRef || undefined };
}

/** An image or a folder is only the wrapping of what the document lists. */
function isPackage({ type, purl, cpe }: Listed): boolean {
  return type === "operating-system" || (type !== "container" && (purl !== "" || cpe !== ""));
}

function entryOf(listed: Listed): Entry {
  const { type, group, name, version, cpe } = listed;
  const vendor = group || listed.manufacturer?.name || listed.supplier?.name || listed.publisher;
  return {
    kind: type === "operating-system" || type === "file" ? type : "package",
    component: {
      vendor,
      product: name,
      version,
      ...purlsOf(listed),
      cpe,
      cpes: properties(listed, /^syft:cpe23$/),
      bom_refs: listed["bom-ref"] ? [listed["bom-ref"]] : [],
      locations: [
        ...listed.evidence?.occurrences?.map(({ location }) => location) ?? [],
        ...properties(listed, /^syft:location:\d+:path$|^aquasecurity:trivy:FilePath$/),
      ].filter(Boolean),
      module: properties(listed, /^(?:syft:metadata:modularityLabel|aquasecurity:trivy:Modularitylabel)$/)[0],
      ...sourcePackage(listed),
      ...fieldsOf(listed.properties ?? []),
    },
  };
}

/** Some tools leave the group out of a purl, and give it only beside it. */
function purlsOf({ group, purl }: Listed): Pick<Component, "purl" | "purls"> {
  const parsed = group ? parsePurl(purl) : undefined;
  if (!parsed || parsed.namespace) return { purl };
  const { type, name, version } = parsed;
  const needsGroup = type === "maven" || type === "composer" || (type === "npm" && group.startsWith("@"));
  if (!needsGroup || /[:/]/.test(name)) return { purl };
  return { purl: purlComponent(type, `${group}/${name}`, version).purl, purls: [purl] };
}

function sourcePackage(listed: Listed): Pick<Component, "source" | "source_version"> {
  const [source, epoch, version, release] = ["Name", "Epoch", "Version", "Release"]
    .map((part) => property(listed, `aquasecurity:trivy:Src${part}`));
  const prefix = epoch && epoch !== "0" ? `${epoch}:` : "";
  return { source, source_version: version && `${prefix}${version}${release ? `-${release}` : ""}` };
}

function property(listed: Listed, name: string): string {
  const value = listed.properties?.find((candidate) => candidate.name === name)?.value;
  return typeof value === "string" ? value : "";
}

function properties(listed: Listed, name: RegExp): string[] {
  return (listed.properties ?? []).flatMap((each) =>
    name.test(each.name) && typeof each.value === "string" ? each.value : []
  );
}
