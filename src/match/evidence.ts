import { memoize } from "../base/mod.ts";
import { type Assumption, type Evidence, isMalwareReport, kindOfSource } from "../model/mod.ts";
import { type Candidate, nameOf } from "./candidate.ts";
import { type Hit, isUnbounded } from "./claims.ts";
import type { RankedRule } from "./rules.ts";

/** A product's findings are written one after another, so only the last is kept. */
const namesIn = memoize((key: string) => {
  const [space = "", vendor, product] = key.split("|");
  return { space, name: nameOf({ key }), lacksVendor: product !== undefined && vendor === "" };
}, 1);

/** What `rule` says of a flaw, and on which name and version. `hit` is given where it calls that version affected. */
export function evidenceOf(
  flaw: string,
  { rule, candidate, hit }: { rule: RankedRule; candidate: Candidate; hit?: Hit },
): Evidence {
  const { claim, id } = rule;
  const { space, name, lacksVendor } = namesIn(candidate.key);
  const isDistro = kindOfSource(claim.source) === "distro";
  const assumptions: Assumption[] = [...candidate.assumptions];
  const assume = (assumption: Assumption | false | undefined): void =>
    void (assumption && assumptions.push(assumption));
  if (hit) {
    assume(candidate.assumptionFor?.(rule));
    // A distribution or an advisory that names no fix means just that. Elsewhere it is mostly an unfinished record.
    const isMeant = isDistro || claim.source === "csaf" || isMalwareReport(id);
    assume(hit.assumption ?? (!isMeant && hit.range && isUnbounded(hit.range) && { code: "no_bounds" }));
    assume(claim.platforms && { code: "platforms", platforms: claim.platforms });
    assume(!!claim.edition && claim.edition !== candidate.edition && { code: "edition", edition: claim.edition });
    assume(lacksVendor && { code: "no_vendor_in_record" });
  }
  return {
    source: isDistro ? space : claim.source,
    name,
    version: candidate.version,
    range: hit?.range,
    advisory: claim.advisory ?? (id === flaw ? undefined : id),
    kb: claim.kb,
    remediation: claim.remediation,
    note: claim.note,
    sourcePackage: candidate.sourcePackage,
    distroRating: claim.rating,
    fixState: claim.fix_state,
    assumptions,
  };
}

/** That a product was searched, and has no record of the flaw. */
export function searched(candidate: Candidate): Evidence {
  return { source: "", name: nameOf(candidate), version: candidate.version, assumptions: candidate.assumptions };
}
