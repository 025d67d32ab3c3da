/** NVD and the CVE list file all releases of a Microsoft product under one name, and often its namesakes too. */
import type { ProductRows } from "../../dataset/mod.ts";
import { type Claim, cveYear } from "../../model/mod.ts";
import type { Candidate } from "../candidate.ts";
import type { Rule } from "../claims.ts";

/** When the releases came out that are not named for a year. */
const FIRST_YEARS: Record<string, number> = {
  "SharePoint Server Subscription Edition": 2021,
  "Exchange Server Subscription Edition": 2025,
};
const FOUR_NUMBERS = /^\d+(?:\.\d+){3}$/;

/** Microsoft's own word on a release, and on the product's other releases. */
interface Release {
  name: string;
  own: ProductRows;
  siblings: ProductRows;
}

/** Keeps another source's candidate from speaking of flaws that are not this release's. */
export function ofRelease({ name, own, siblings }: Release): (candidate: Candidate) => Candidate {
  const monthOf = ([, claims]: ProductRows[number]): string => claims[0]?.released ?? "";
  const lastMonth = own.map(monthOf).sort().at(-1) ?? "";
  // While a release gets updates, Microsoft lists it for every flaw that it has.
  const settled = new Set(siblings.filter((row) => monthOf(row) && monthOf(row) <= lastMonth).map(([id]) => id));
  const year = FIRST_YEARS[name] ?? Number(/ (20\d\d)\b/.exec(name)?.[1] ?? 0);
  const isOtherYear = (version: string): boolean =>
    /^20\d\d(?!\d)/.test(version) && !name.includes(version.slice(0, 4));
  const isOthers = ({ edition, ranges = [], versions }: Claim): boolean =>
    (edition === "subscription" && !name.includes("Subscription")) ||
    (ranges.length === 0 && versions?.every(isOtherYear) === true);
  const isDotNet = /\.NET (?:Core )?(?!4)\d/.test(name);
  const listed = new Set(own.map(([id]) => id));
  return (candidate) => ({
    ...candidate,
    narrow(all, flaw): Rule[] {
      // A release may come out in the year before the one that it is named for.
      const isAnothers = !listed.has(flaw) && (settled.has(flaw) || (cveYear(flaw) ?? year) < year - 1);
      const rules = candidate.narrow?.(all, flaw) ?? all;
      const kept = rules.filter(({ claim }) => claim.source === "site" || !(isAnothers || isOthers(claim)));
      return isDotNet ? kept.flatMap(withoutFramework) : kept;
    },
  });
}

/** The builds of .NET Framework have four numbers, and are filed under plain ".NET" too, even beside its own ranges. */
function withoutFramework(rule: Rule): Rule[] {
  const spans = rule.spans.filter(({ range: { fixed = "" } }) => !FOUR_NUMBERS.test(fixed));
  if (spans.length === rule.spans.length || rule.claim.source === "site") return [rule];
  return spans.length > 0 ? [{ ...rule, spans }] : [];
}
