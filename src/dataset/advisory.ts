import type { AdvisoryRecord } from "../model/mod.ts";
import type { ProductIndex } from "./products/mod.ts";

/** An advisory that has no CVE, by its id in any letter case. One that has a CVE is found by searching the CVEs. */
export function findAdvisory(products: ProductIndex, typed: string): AdvisoryRecord | undefined {
  const upper = typed.toUpperCase();
  for (const id of [typed, upper.startsWith("GHSA-") ? `GHSA${upper.slice(4).toLowerCase()}` : upper]) {
    const stored = products.advisory(id);
    if (stored?.summary === undefined) continue;
    const { summary, cvss, severity, aliases = [], malicious = false } = stored;
    return { advisory_id: id, summary, cvss, severity, aliases, malicious };
  }
  return undefined;
}
