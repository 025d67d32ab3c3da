import { expect, test } from "vitest";
import { readCsaf } from "../../../src/sources/csaf/document.ts";

const document = { tracking: { id: "ACME-1", current_release_date: "2024-03-01T06:00:00.000000Z" } };
const named = (product_id: string, helper = {}) => ({
  product_id,
  name: product_id,
  product_identification_helper: helper,
});
const relate = (id: string, part: string, host: string) => ({
  category: "installed_on",
  product_reference: part,
  relates_to_product_reference: host,
  full_product_name: named(id),
});

test("a product has its branches and identifiers, and relationships resolve in any order", () => {
  const { products } = readCsaf({
    document,
    product_tree: {
      branches: [{
        category: "vendor",
        name: " Acme ",
        branches: [{ category: "product_name", name: "Pump", product: named("pump", { model_numbers: ["P-1"] }) }],
      }],
      full_product_names: [named("lib", { purl: "pkg:rpm/acme/lib" }), named("os")],
      relationships: [relate("all", "lib-os", "pump"), relate("lib-os", "lib", "os"), relate("lost", "lib", "none")],
    },
  });
  expect(products.get("pump")).toMatchObject({
    branches: [{ category: "vendor", name: "Acme" }, { category: "product_name", name: "Pump" }],
    models: ["P-1"],
  });
  expect(products.get("all")?.relationship?.part.relationship?.part.purl).toBe("pkg:rpm/acme/lib");
  expect(products.has("lost")).toBe(false);
});

test("a remediation covers the products of its groups", () => {
  const { vulnerabilities, modified } = readCsaf({
    document,
    product_tree: { product_groups: [{ group_id: "g", product_ids: ["b", "c"] }] },
    vulnerabilities: [{ cve: "cve-2024-0001", remediations: [{ product_ids: ["a"], group_ids: ["g"] }] }],
  });
  expect(modified).toBe("2024-03-01T06:00:00.000Z");
  expect(vulnerabilities[0]).toMatchObject({ cve: "CVE-2024-0001", remediations: [{ productIds: ["a", "b", "c"] }] });
});

test("a document with no id is refused", () => {
  expect(() => readCsaf({ document: {} })).toThrow("no tracking id");
});
