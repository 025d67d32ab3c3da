import { z } from "zod";
import type { Work } from "../../base/mod.ts";
import { check, serialOf } from "../../inventory/mod.ts";
import type { VexStatus } from "../../model/mod.ts";
import {
  list,
  type Product,
  type Statement,
  type Subject,
  subjectCounter,
  text,
  timeOf,
  type VexDocument,
} from "./statement.ts";
import { detailsIn, scopeIn } from "./urns.ts";

const STATUS_OF = {
  not_affected: "not_affected",
  false_positive: "not_affected",
  resolved: "fixed",
  resolved_with_pedigree: "fixed",
  exploitable: "affected",
  in_triage: "under_investigation",
} as const;

const BOM_LINK = /^urn:cdx:([^/]+)\/\d+(?:#(.*))?$/is;
/** The types of component that are products, in a document that names none as its own. */
const PRODUCT_TYPES = ["application", "container", "device", "firmware", "operating-system", "platform"];

const organisation = z.object({ name: text }).nullish();
const componentSchema = z.object({
  ...{ "bom-ref": text, type: text, group: text, name: text, version: text, purl: text, cpe: text },
  supplier: organisation,
  components: list(z.unknown()),
});
type Component = z.infer<typeof componentSchema>;

const documentSchema = z.object({
  serialNumber: text,
  metadata: z.object({ timestamp: text, supplier: organisation, component: componentSchema.nullish() }).nullish(),
  components: list(z.unknown()),
  vulnerabilities: list(z.unknown()),
});

const vulnerabilitySchema = z.object({
  "bom-ref": text,
  id: text,
  references: list(z.object({ id: text })),
  analysis: z.object({
    state: z.enum(Object.keys(STATUS_OF) as (keyof typeof STATUS_OF)[]).nullish(),
    ...{ justification: text, detail: text, firstIssued: text, lastUpdated: text },
  }).nullish(),
  affects: list(z.object({ ref: text, versions: list(z.object({ version: text, range: text, status: text })) })),
});
type Affected = z.infer<typeof vulnerabilitySchema>["affects"][number];

export function* readCycloneDx(json: unknown): Work<VexDocument> {
  const { serialNumber, metadata, components, vulnerabilities } = check(documentSchema, json, "");
  const own = metadata?.component ?? undefined;
  const serial = serialOf(serialNumber);
  const product = own && productOf(own);
  const byRef = new Map<string, Subject>(own ? [[own["bom-ref"], { product, serial }]] : []);
  const queue = [...components, ...own?.components ?? []];
  for (const value of queue) {
    const listed = check(componentSchema, value, "a component");
    for (const child of listed.components) queue.push(child);
    const [ref, component] = [listed["bom-ref"], productOf(listed)];
    const isProduct = !own && PRODUCT_TYPES.includes(listed.type);
    byRef.set(ref, isProduct ? { product: component } : { product, component, serial, scope: scopeIn(ref) });
    yield;
  }
  byRef.delete("");
  const subjectAt = (ref: string): Subject => {
    const [, linked, fragment = ""] = BOM_LINK.exec(ref) ?? [];
    if (!linked) return byRef.get(ref) ?? { product, component: elsewhere(ref), serial };
    const inner = decoded(fragment);
    if (linked.toLowerCase() === serial && byRef.has(inner)) return byRef.get(inner)!;
    return { component: inner ? elsewhere(inner) : undefined, serial: linked.toLowerCase() };
  };

  const count = subjectCounter();
  const statements: Statement[] = [];
  for (const [index, value] of vulnerabilities.entries()) {
    const { id, references, analysis, affects, ...rest } = check(
      vulnerabilitySchema,
      value,
      `vulnerabilities[${index}]`,
    );
    const status = analysis?.state ? STATUS_OF[analysis.state] : undefined;
    count(affects.reduce((sum, { versions }) => sum + Math.max(1, versions.length), 0));
    statements.push({
      ids: [id, ...references.map(({ id }) => id)],
      status,
      justification: analysis?.justification,
      reason: analysis?.detail ?? "",
      time: timeOf(analysis?.lastUpdated, analysis?.firstIssued, metadata?.timestamp),
      details: detailsIn(rest["bom-ref"], status) ??
        (analysis?.state === "false_positive" ? { status: "false_positive" } : undefined),
      subjects: affects.flatMap((each) => atVersions(subjectAt(each.ref), each, status)),
    });
    yield;
  }
  return { format: "cyclonedx", author: metadata?.supplier?.name, statements };
}

/**
 * A version's own status says whether it has the flaw. A product can be unaffected by a component that has it, but a
 * version that has it is not fixed, and a product's version that has it is not unaffected.
 */
function atVersions(subject: Subject, { versions }: Affected, stated: VexStatus | undefined): Subject[] {
  if (versions.length === 0) return [subject];
  const member = subject.component ? "component" : "product";
  const agrees = (status: string): boolean =>
    stated === "affected" || stated === "under_investigation"
      ? status !== "unaffected"
      : status === "unaffected" || status === "" || (stated === "not_affected" && member === "component");
  return versions.filter(({ version, range, status }) => (version || range) && agrees(status))
    .map(({ version, range }) => {
      const named = subject[member];
      return { ...subject, [member]: { ...named, ...range ? { range } : { version } } };
    });
}

function productOf({ group, name, version, purl, cpe, supplier }: Component): Product {
  return { vendor: group || supplier?.name, name, version, purl, cpe };
}

/** Most tools use a component's purl as its `bom-ref`. */
function elsewhere(ref: string): Product {
  return ref.startsWith("pkg:") ? { purl: ref } : { ref };
}

/** A link should escape its `bom-ref`, but a purl is often put in as it is. */
function decoded(fragment: string): string {
  try {
    return fragment.startsWith("pkg:") && !fragment.includes("%25") && /[@?]/.test(fragment)
      ? fragment
      : decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}
