import { z } from "zod";
import { groupBy, type Work } from "../../base/mod.ts";
import { check } from "../../inventory/mod.ts";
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

const STATUS_OF: Record<string, VexStatus> = {
  known_not_affected: "not_affected",
  fixed: "fixed",
  first_fixed: "fixed",
  known_affected: "affected",
  first_affected: "affected",
  last_affected: "affected",
  under_investigation: "under_investigation",
};
/** Of the notes on products, counted once for each product that a note reaches. */
const MAX_NOTES = 2_000_000;

const fullName = z.object({
  product_id: text,
  name: text,
  product_identification_helper: z.object({ purl: text, cpe: text }).nullish(),
});
const branchSchema = z.object({ category: text, name: text, product: fullName.nullish(), branches: list(z.unknown()) });
const treeSchema = z.object({
  branches: list(z.unknown()),
  full_product_names: list(fullName),
  product_groups: list(z.object({ group_id: text, product_ids: list(text) })),
  relationships: list(
    z.object({ product_reference: text, relates_to_product_reference: text, full_product_name: fullName }),
  ),
});
const documentSchema = z.object({
  document: z.object({
    publisher: z.object({ name: text }).nullish(),
    tracking: z.object({ current_release_date: text }).nullish(),
  }),
  product_tree: z.preprocess((tree) => tree ?? {}, treeSchema),
  vulnerabilities: list(z.unknown()),
});

const notes = list(
  z.object({ category: text, label: text, details: text, product_ids: list(text), group_ids: list(text) }),
);
const vulnerabilitySchema = z.object({
  cve: text,
  ids: list(z.object({ text })),
  product_status: z.record(z.string(), list(text)).nullish(),
  flags: notes,
  threats: notes,
  remediations: notes,
});

export function* readCsaf(json: unknown): Work<VexDocument> {
  const { document, product_tree: tree, vulnerabilities } = check(documentSchema, json, "");
  const subjects = yield* subjectsIn(tree);
  const groups = new Map(tree.product_groups.map(({ group_id, product_ids }) => [group_id, product_ids]));
  const time = timeOf(document.tracking?.current_release_date);
  const [count, countNotes] = [subjectCounter(), subjectCounter(MAX_NOTES)];
  /** What the notes say of each product. */
  const byProduct = (given: z.infer<typeof notes>): Map<string, string> => {
    const said = new Map<string, string>();
    for (const { label, details, product_ids, group_ids } of given) {
      for (const ids of [product_ids, ...group_ids.map((id) => groups.get(id) ?? [])]) {
        countNotes(ids.length);
        for (const id of ids) said.set(id, label || details);
      }
    }
    return said;
  };

  const statements: Statement[] = [];
  for (const [index, value] of vulnerabilities.entries()) {
    const flaw = check(vulnerabilitySchema, value, `vulnerabilities[${index}]`);
    const ids = [flaw.cve, ...flaw.ids.map(({ text }) => text)].filter(Boolean);
    const flags = byProduct(flaw.flags);
    const impacts = byProduct(flaw.threats.filter(({ category }) => category === "impact"));
    const remedies = byProduct(flaw.remediations);
    const stated = Object.entries(flaw.product_status ?? {}).filter(([name]) => Object.hasOwn(STATUS_OF, name));
    if (stated.length === 0) {
      count(1);
      statements.push({ ids, reason: "", subjects: [] });
    }
    for (const [name, products] of stated) {
      count(products.length);
      const status = STATUS_OF[name]!;
      const reasons = status === "not_affected" ? impacts : remedies;
      for (const [justification, flagged] of groupBy(products, (id) => flags.get(id))) {
        for (const [reason = "", alike] of groupBy(flagged, (id) => reasons.get(id))) {
          const about = alike.map((id) => subjects.get(id) ?? { product: { name: id } });
          statements.push({ ids, status, justification, reason, time, subjects: about });
        }
      }
    }
    yield;
  }
  return { format: "csaf", author: document.publisher?.name, statements };
}

/** What each product id stands for. */
function* subjectsIn(tree: z.infer<typeof treeSchema>): Work<Map<string, Subject>> {
  const subjects = new Map<string, Subject>();
  const add = ({ product_id, name, product_identification_helper: helper }: z.infer<typeof fullName>, above: Product) =>
    void subjects.set(product_id, { product: { name, ...above, ...helper } });
  for (const product of tree.full_product_names) add(product, {});
  const queue = tree.branches.map((value) => ({ value, above: {} as Product }));
  for (const { value, above } of queue) {
    const { category, name, product, branches } = check(branchSchema, value, "a branch");
    const own = { ...above };
    if (category === "vendor") own.vendor = name;
    if (category === "product_name") own.name = name;
    if (category === "product_version") own.version = name;
    if (category === "product_version_range") own.range = name;
    // A patch level narrows the version, so the statement must not be taken to cover all of that version.
    if (category === "patch_level" || category === "service_pack") own.version = `${own.version ?? ""} ${name}`.trim();
    // Beside a purl, the branch's name is often the package's whole file name.
    if (product) add(product, /@[^/]+$|@[^/?]+\?/.test(product.product_identification_helper?.purl ?? "") ? {} : own);
    for (const child of branches) queue.push({ value: child, above: own });
    yield;
  }
  for (const { product_reference, relates_to_product_reference, full_product_name } of tree.relationships) {
    const [inner, outer] = [subjects.get(product_reference), subjects.get(relates_to_product_reference)];
    // A chain of relationships is left as a name, since each link narrows where the statement holds.
    const isPair = inner && outer && !inner.component && !outer.component;
    subjects.set(
      full_product_name.product_id,
      isPair ? { product: outer.product, component: inner.product } : { product: { name: full_product_name.name } },
    );
  }
  return subjects;
}
