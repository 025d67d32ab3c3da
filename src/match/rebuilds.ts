/** Rocky Linux rebuilds Red Hat's packages at the same versions, and its feed lacks a third of their errata. */
import type { Package } from "../model/mod.ts";
import { parseRelease } from "../naming/mod.ts";
import { assuming, type Identity, isUnchecked, type MatchContext } from "./candidate.ts";
import type { Rule } from "./claims.ts";
import { identifyInDistro, type Origin } from "./distribution.ts";
import { rulesOfProduct } from "./rules.ts";

/** Adds the fixes of Red Hat's main stream for the flaws that Rocky's feed lacks. A module's builds are Rocky's own. */
export function withRedHatsFixes(own: Identity, origin: Origin, pkg: Package, context: MatchContext): Identity {
  if (origin.distro.name !== "Rocky Linux" || !origin.release || isUnchecked(own)) return own;
  if (/\.module|\.cloud/.test(pkg.version)) return own;
  const { distro } = parseRelease("Red Hat")!;
  const theirs = identifyInDistro(context, { ...origin, distro, minor: undefined }, pkg);
  if (isUnchecked(theirs)) return own;
  const known = own.candidates.map(rulesOfProduct);
  const isRebuilt = ({ claim: { ranges, stream, note } }: Rule): boolean =>
    !stream && !note && ranges?.[0]?.fixed?.includes(".module") === false;
  const added = theirs.candidates.filter(({ key }) => key.startsWith(`${distro.name}:`)).map((candidate) => ({
    ...assuming(candidate, { code: "red_hats_fix" }),
    // Upgrades are listed by source package, and this is still one.
    sourcePackage: (own.candidates[0] ?? candidate).sourcePackage,
    narrow: (rules: Rule[], flaw: string): Rule[] =>
      known.some((flaws) => flaws.has(flaw)) ? [] : candidate.narrow!(rules.filter(isRebuilt), flaw),
  }));
  return { ...own, candidates: [...own.candidates, ...added] };
}
