import { z } from "zod";
import type { Work } from "../base/mod.ts";
import type { Component, InventorySubject } from "../model/mod.ts";
import { fieldsOf, unreadOf } from "./cyclonedx_properties.ts";
import { check } from "./errors.ts";
import type { Listing } from "./listing.ts";
import { type Entry, listingOf, requireFewEntries } from "./sbom_entries.ts";

const text = z.string().trim().nullish().transform((value) => value ?? "");
const organisation = z.object({ name: text }).nullish();
const children = z.array(z.unknown()).nullish();
const propertyList = z.array(z.object({ name: text, value: z.unknown().optional() })).nullish();

const documentSchema = z.object({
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
export function* readCycloneDx(document: unknown, maxEntries: number): Work<Listing> {
  const { metadata, components } = check(documentSchema, document, "");
  const subject = metadata?.component;
  const queue = (components ?? []).map((value, index) => ({ value, path: `components[${index}]` }));
  if (subject) queue.push({ value: subject, path: "metadata.component" });

  const entries: Entry[] = [];
  const goVersions = new Set<string>();
  // The queue grows as it is walked, so that no depth of nesting can overflow the stack.
  for (const { value, path } of queue) {
    yield requireFewEntries(queue.length, maxEntries);
    const listed = check(componentSchema, value, path);
    const parent = path.length > 200 ? "…" : path;
    listed.components?.forEach((child, index) => queue.push({ value: child, path: `${parent}.components[${index}]` }));
    if (value !== subject || isPackage(listed)) entries.push(entryOf(listed));
    goVersions.add(property(listed, "syft:metadata:goCompiledVersion"));
  }
  goVersions.delete("");
  for (const version of goVersions) entries.push({ kind: "package", component: goStandardLibrary(version) });
  const described = subject ? subjectOf(check(componentSchema, subject, "metadata.component")) : undefined;
  return { ...listingOf(entries, described), unread: unreadOf(metadata?.properties ?? []) };
}

function subjectOf({ type, name, version, purl, "bom-ref": bomRef }: Listed): InventorySubject {
  return { type, name, version: version || undefined, purl: purl || undefined, bomRef: bomRef || undefined };
}

/** An image or a folder is only the wrapping of what the document lists. */
function isPackage({ type, purl, cpe }: Listed): boolean {
  return type === "operating-system" || (type !== "container" && (purl !== "" || cpe !== ""));
}

function entryOf(listed: Listed): Entry {
  const { type, group, name, version, purl, cpe } = listed;
  const vendor = group || listed.manufacturer?.name || listed.supplier?.name || listed.publisher;
  return {
    kind: type === "operating-system" || type === "file" ? type : "package",
    component: {
      vendor,
      product: name,
      version,
      purl,
      cpe,
      cpes: properties(listed, /^syft:cpe23$/),
      bom_refs: listed["bom-ref"] ? [listed["bom-ref"]] : [],
      locations: [
        ...listed.evidence?.occurrences?.map(({ location }) => location) ?? [],
        ...properties(listed, /^syft:location:\d+:path$|^aquasecurity:trivy:FilePath$/),
      ].filter(Boolean),
      ...sourcePackage(listed),
      ...fieldsOf(listed.properties ?? []),
    },
  };
}

function sourcePackage(listed: Listed): Pick<Component, "source" | "source_version"> {
  const [source, epoch, version, release] = ["Name", "Epoch", "Version", "Release"]
    .map((part) => property(listed, `aquasecurity:trivy:Src${part}`));
  const prefix = epoch && epoch !== "0" ? `${epoch}:` : "";
  return { source, source_version: version && `${prefix}${version}${release ? `-${release}` : ""}` };
}

/** Every Go program holds the standard library of its compiler, which older versions of syft only note in passing. */
function goStandardLibrary(compiler: string): Component {
  const version = compiler.replace(/^go|\s.*$/gs, "");
  return { vendor: "", product: "stdlib", purl: `pkg:golang/stdlib@${version}` };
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
