import { type AffectedProduct, type Description, oneLine, type StoredCve } from "../../model/mod.ts";
import { productName, shorten } from "./affected_version.ts";
import { fixDescribed, type Stance, stanceOf } from "./fix_wording.ts";
import { taggedLink } from "./links.ts";

export interface PatchEvidence {
  /** Those of one source, whose fixes are the ones to name. */
  fixedProducts: AffectedProduct[];
  /** The record's own text. */
  description: string;
  descriptions: Description[];
  /** A link that holds this is likely the vendor's own. */
  vendorKey: string;
  solutions: string[];
  /** NVD has the record but has not yet analysed it, which is when it tags links as patches. */
  awaitsAnalysis: boolean;
}

const MAX_PRODUCTS = 4;
const MAX_FIXES = 6;
const MAX_QUOTE_LENGTH = 400;

/** The versions that end a product's ranges, less wildcards, words, and any that is itself listed as affected. */
export function fixesOf({ ranges, versions }: AffectedProduct): string[] {
  const isFix = (version: string): boolean =>
    /\d/.test(version) && !/[*<>]|\.x$/i.test(version) && !versions.includes(version) &&
    !ranges.some(({ from }) => from === version);
  return ranges.flatMap(({ fixed }) => fixed && isFix(fixed) ? [fixed] : []);
}

/**
 * Patched takes a fix version (in a range, else in the description), a link tagged as a patch, or a solution that
 * announces a fix. Under review takes a solution that promises one, or a vendor's advisory that NVD has yet to analyse.
 * All else is unknown.
 */
export function patchOf(evidence: PatchEvidence): Pick<StoredCve, "patch_status" | "patch_details"> {
  const patch = taggedLink(evidence.descriptions, "patch", evidence.vendorKey);
  const advisory = taggedLink(evidence.descriptions, "vendor-advisory", evidence.vendorKey);
  const mitigation = taggedLink(evidence.descriptions, "mitigation", evidence.vendorKey);
  const solutions = evidence.solutions.map(oneLine).filter(Boolean).map((text) => ({ text, stance: stanceOf(text) }));
  const withStance = (...stances: Stance[]): string | undefined => {
    const found = solutions.find(({ stance }) => stances.includes(stance));
    return found && shorten(found.text, MAX_QUOTE_LENGTH);
  };
  const join = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(" ");
  const fixes = describeFixes(evidence.fixedProducts) || (withStance("denied") ? "" : quoteFix(evidence.description));

  if (fixes || patch || withStance("announced")) {
    const link = patch ? `Patch: ${patch}` : advisory && `Advisory: ${advisory}`;
    const solution = withStance("announced") ?? withStance("silent");
    return { patch_status: "PATCHED / FIX AVAILABLE", patch_details: join(fixes, solution, link) };
  }
  const isUnderReview = withStance("promised") || (evidence.awaitsAnalysis && advisory && !withStance("denied"));
  const link = mitigation ? `Mitigation: ${mitigation}` : advisory && `Advisory: ${advisory}`;
  return {
    patch_status: isUnderReview ? "PATCH UNDER REVIEW" : "UNKNOWN / UNPATCHED",
    patch_details: join(withStance("promised") ?? withStance("denied", "silent"), link),
  };
}

function describeFixes(products: AffectedProduct[]): string {
  const parts = new Set<string>();
  for (const product of products) {
    const fixes = [...new Set(fixesOf(product))].map((fix) => shorten(fix, 60));
    const more = fixes.length > MAX_FIXES ? ` and ${fixes.length - MAX_FIXES} more` : "";
    if (fixes.length > 0) parts.add(oneLine(`${productName(product)} ${fixes.slice(0, MAX_FIXES).join(", ")}${more}`));
  }
  const left = parts.size - MAX_PRODUCTS;
  const named = [...parts].slice(0, MAX_PRODUCTS).join("; ");
  return named && `Fixed in ${named}${left > 0 ? `; and ${left} more product${left > 1 ? "s" : ""}` : ""}.`;
}

function quoteFix(description: string): string {
  const clause = fixDescribed(description);
  return clause ? `The description names the fix: "${shorten(clause, MAX_QUOTE_LENGTH)}".` : "";
}
