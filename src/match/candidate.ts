import type { ProductIndex, ProductRows } from "../dataset/mod.ts";
import type { Assumption, Package, UncheckedCause, Warning } from "../model/mod.ts";
import type { Scheme } from "../versions/mod.ts";
import type { Rule } from "./claims.ts";
import type { ReleaseHints } from "./release.ts";
import type { PublishedAt } from "./timeline.ts";

/** What a matcher may consult besides the package. */
export interface MatchContext {
  index: ProductIndex;
  /** What the inventory's other packages show of the system's release. */
  hints: ReleaseHints;
  publishedAt?: PublishedAt;
}

/** One product of the sources that a package is, with the package's version as that product counts them. */
export interface Candidate {
  key: string;
  rows: ProductRows;
  scheme: Scheme;
  version: string;
  /** The version before a distribution's marks were taken off it, for a claim that names a scheme of its own. */
  listedVersion?: string;
  /** What every finding on it assumes. */
  assumptions: Assumption[];
  /** The package's edition, such as `esr`, where its name or CPE gives one. */
  edition?: string;
  /** The source package that a distribution built it from, where that is known. */
  sourcePackage?: string;
  /** It takes in the package's siblings too, so it counts only where the package's own name can't tell. */
  isBroader?: boolean;
  /** Picks, among one flaw's rules, those that are about this very package. */
  narrow?(rules: Rule[], flaw: string): Rule[];
  /** What a finding by this rule assumes besides. */
  assumptionFor?(rule: Rule): Assumption | undefined;
}

export interface Identified {
  candidates: Candidate[];
  /** Products that it probably is too, on too weak a tie for findings. What they add is told in a warning. */
  unconfirmed?: Candidate[];
  /** What else it may be, such as another release's package. A flaw that affects only these is undecided. */
  doubtful?: Candidate[];
  /** The product that a distribution packaged, for the flaws of which the distribution says nothing. */
  upstream?: Candidate[];
  /** Why finding nothing would prove nothing. Its flaws are still judged. */
  incomplete?: UncheckedCause;
  warnings?: Warning[];
}

/** What a package was found to be, or why it can't be judged. */
export type Identity = Identified | UncheckedCause;

/** Identifies one kind of package. It gives undefined for other kinds, which go to the next matcher in the list. */
export type Matcher = (pkg: Package, context: MatchContext) => Identity | undefined;

export function isUnchecked(identity: Identity): identity is UncheckedCause {
  return "reason" in identity;
}

export function assuming(candidate: Candidate, assumption: Assumption): Candidate {
  return { ...candidate, assumptions: [...candidate.assumptions, assumption] };
}

/** The product as its source names it. */
export function nameOf({ key }: Pick<Candidate, "key">): string {
  return key.split("|").slice(1).filter(Boolean).join(":");
}
