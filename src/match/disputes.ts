/** Sources that copy a CVE record may narrow it by mistake. A version that the record itself names is not cleared. */
import { judgeClaim, type Rule } from "./claims.ts";
import { type Installed, isOnBranchOf } from "./installed.ts";
import type { RecordRule } from "./record_verdict.ts";
import type { RankedRule } from "./rules.ts";

/** Whether `rule`, which is outranked, calls the version affected in so many words, though `deciding` clear it. */
export function disputes(rule: RankedRule, installed: Installed, deciding: () => RankedRule[]): boolean {
  const { source, edition } = rule.claim;
  if (!rule.isRecord || (source !== "cna" && source !== "adp") || edition || !installed.place) return false;
  const hit = judgeClaim(rule, installed);
  if (typeof hit === "string" || hit.assumption) return false;
  const { value, place: { parts } } = installed;
  const { scheme } = rule as Rule as RecordRule;
  const isOnBranch = (text: string): boolean => isOnBranchOf(parts, scheme.parts(text));
  const fixes = deciding().flatMap(({ spans }) => spans.flatMap(({ range }) => range.fixed ?? [])).filter((fix) => {
    const parsed = scheme.parse(fix);
    return parsed !== undefined && scheme.compare(parsed, value as string) <= 0 && isOnBranch(fix);
  });
  const { range } = hit;
  // An ADP often lists a fix as the one affected version.
  if (!range) return source === "cna" || (fixes.length === 0 && !deciding().some(({ claim }) => claim.by_default));
  if (isOnBranch(range.through ?? range.fixed ?? "")) return true;
  // A range that ends on another branch may have passed over this one's fix, and one with no start says little.
  return fixes.length === 0 && (range.from ?? range.after) !== undefined &&
    (range.through ?? range.fixed) !== undefined;
}
