/** The products that a CSAF document speaks of. Their ids hold only within that document. */
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";

/** Real trees are under ten deep. */
const MAX_DEPTH = 32;

export interface CsafProduct {
  id: string;
  /** Its full name, which mostly repeats those of its branches. */
  name: string;
  /** From the root to its own, with categories such as `vendor`, `product_name` and `product_version_range`. */
  branches: { category: string; name: string }[];
  cpe: string;
  purl: string;
  /** Model numbers and stock keeping units. */
  models: string[];
  /** Where it is one product in or on another, as a package is in a release and firmware is on a device. */
  relationship?: { category: string; part: CsafProduct; host: CsafProduct };
}

/** By id. A relationship that names an unknown product gives none. */
export function readProductTree(tree: Loose): Map<string, CsafProduct> {
  const products = new Map<string, CsafProduct>();
  const add = (fullName: unknown, rest: Pick<CsafProduct, "branches" | "relationship">): void => {
    const { product_id, name, product_identification_helper } = asObject(fullName);
    const { cpe, purl, purls, model_numbers, skus } = asObject(product_identification_helper);
    const id = asText(product_id);
    if (id === "") return;
    const models = [...asTexts(model_numbers), ...asTexts(skus)];
    products.set(id, {
      id,
      name: asText(name),
      cpe: asText(cpe),
      purl: asTexts(purls)[0] ?? asText(purl),
      models,
      ...rest,
    });
  };
  const descend = (parent: Loose, above: CsafProduct["branches"]): void => {
    if (above.length > MAX_DEPTH) throw new Error(`its product tree is more than ${MAX_DEPTH} deep`);
    for (const branch of asObjects(parent.branches)) {
      const branches = [...above, { category: asText(branch.category), name: asText(branch.name) }];
      add(branch.product, { branches });
      descend(branch, branches);
    }
  };
  descend(tree, []);
  for (const fullName of asObjects(tree.full_product_names)) add(fullName, { branches: [] });

  // One relationship may build on another that comes after it.
  let waiting = asObjects(tree.relationships);
  for (let round = 0; round < MAX_DEPTH && waiting.length > 0; round++) {
    waiting = waiting.filter(({ category, product_reference, relates_to_product_reference, full_product_name }) => {
      const part = products.get(asText(product_reference));
      const host = products.get(asText(relates_to_product_reference));
      if (part && host) {
        add(full_product_name, { branches: [], relationship: { category: asText(category), part, host } });
      }
      return !part || !host;
    });
  }
  return products;
}

/** The ids of the products in each group, by the group's id. */
export function readProductGroups(tree: Loose): Map<string, string[]> {
  return new Map(asObjects(tree.product_groups).map((group) => [asText(group.group_id), asTexts(group.product_ids)]));
}
