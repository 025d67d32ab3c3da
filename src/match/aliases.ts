/** The ids under which other databases know a flaw. */
import type { ProductIndex } from "../dataset/mod.ts";
import { isMalwareReport } from "../model/mod.ts";
import type { Judgement } from "./judge.ts";

/** An erratum, or an advisory of several CVEs, is about more than this flaw, and so is no name for it. */
export function aliasesOf(index: ProductIndex, { rules }: Pick<Judgement, "rules">, flaw: string): string[] {
  const aliases = new Set<string>();
  for (const { id, claim } of rules.get(flaw) ?? []) {
    if (claim.source !== "osv" || (claim.cves?.length ?? 0) > 1) continue;
    aliases.add(id);
    for (const alias of index.advisory(id)?.aliases ?? []) aliases.add(alias);
  }
  aliases.delete(flaw);
  return [...aliases].sort();
}

/** Two databases' advisories for one flaw make one finding: a report of malware, else the one with a CVE, else the first by id. */
export function isFoundUnderAlias(index: ProductIndex, { affected }: Pick<Judgement, "affected">, id: string): boolean {
  if (isMalwareReport(id)) return false;
  const aliases = index.advisory(id)?.aliases ?? [];
  const hasReport = [...affected.keys()]
    .some((flaw) => isMalwareReport(flaw) && (aliases.includes(flaw) || index.advisory(flaw)?.aliases?.includes(id)));
  return hasReport || aliases.length > 0 &&
      [...affected].some(([flaw, { evidence: { advisory } }]) =>
        aliases.includes(advisory ?? flaw) &&
        (advisory !== undefined || flaw < id || !index.advisory(flaw)?.aliases?.includes(id))
      );
}
