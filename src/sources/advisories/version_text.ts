import type { VersionRange } from "../../model/mod.ts";

const MAX_LENGTH = 1000;

const QUALIFIER = String.raw`(?: (?:build|update|patch|hotfix|beta|rc|sp|fp|hf|cu|[pru]) ?\d+)*`;
const VERSION = String.raw`(v?\d[\w.+~()*-]*${QUALIFIER})`;
const OLDER = "(?:prior|earlier|below|before|older|lower|previous)";
const NEWER = "(?:later|above|newer|higher)";

const phrase = (pattern: string): RegExp => new RegExp(`^${pattern.replaceAll("#", VERSION)}$`, "i");

/** The ways that a range is written, `#` standing for a version, with the bound that each version is. */
const PHRASES: [RegExp, ...(keyof VersionRange)[]][] = [
  [phrase(String.raw`(?:<=|=<|≤|through |thru |up to (?:and including )?) ?#`), "through"],
  [phrase(`# (?:and|or|&) (?:all )?${OLDER}`), "through"],
  [phrase(`(?:< ?|before |below |prior to |(?:earlier|older|less|lower) than )#`), "fixed"],
  [phrase(`(?:>=|=>|≥|from |since ) ?#`), "from"],
  [phrase(`# (?:and|or) ${NEWER}`), "from"],
  [phrase(`(?:> ?|after )#`), "after"],
  [phrase(`(?:from |>= ?)?# (?:to|through|thru|-|–|~|<=) ?#`), "from", "through"],
  [phrase(`(?:from |>= ?)?# (?:before |prior to |< ?)#`), "from", "fixed"],
  [phrase(`> ?# <= ?#`), "after", "through"],
  [phrase(`> ?# < ?#`), "after", "fixed"],
];
const SINGLE = phrase("(?:==? ?)?#");
const FILLER = /\b(?:(?:all )?(?:versions?|releases?)\b:?|ver\.|v\.(?=\d))/gi;

export interface VersionList {
  ranges: VersionRange[];
  versions: string[];
}

/**
 * Reads what a CNA wrote in place of one version: `>= 2.48.0, < 2.48.5`, `3.1 and earlier`, `1.0, 1.1`. The product's
 * name may come first. Undefined unless all of the text is understood, since half a sentence can mean its opposite.
 */
export function readVersionText(written: string, product: string): VersionList | undefined {
  if (written.length > MAX_LENGTH) return undefined;
  if (/^all(?: versions?)?$/i.test(written)) return { ranges: [{}], versions: [] };
  const list: VersionList = { ranges: [], versions: [] };
  for (const piece of written.split(/[,;]|&&| and (?=[<>\dv])/i)) {
    const plain = plainVersion(piece, product);
    if (plain === "") continue;
    const single = SINGLE.exec(plain)?.[1];
    const range = single === undefined ? readPhrase(plain) : undefined;
    if (single !== undefined) list.versions.push(single);
    else if (!range) return undefined;
    else if (closes(range, list.ranges.at(-1))) Object.assign(list.ranges.at(-1)!, range);
    else list.ranges.push(range);
  }
  const [first, second] = list.ranges;
  if (list.ranges.length === 2 && closes(first!, second)) list.ranges = [{ ...second, ...first }];
  return list.ranges.length + list.versions.length > 0 ? list : undefined;
}

/** The text without the product's name before it, and without words such as "version". */
export function plainVersion(written: string, product: string): string {
  if (/^[\d.]*\d$/.test(written)) return written;
  const trimmed = written.trim();
  // "Fortinet FortiOS" has versions such as "FortiOS before 7.0.1". In a list of products the last word is only one's.
  const names = [product, .../^\S+ [a-z]{4,}$/i.test(product) ? [product.split(" ")[1]!] : [], "firmware"];
  const name = names.find((each) =>
    each !== "" && trimmed.toLowerCase().startsWith(each.toLowerCase()) && /^[\s:_-]/.test(trimmed.slice(each.length))
  );
  const rest = name ? trimmed.slice(name.length + 1) : trimmed;
  return rest.replace(FILLER, " ").replaceAll("\\", "").replace(/\s+/g, " ").trim().replace(/\.$/, "");
}

function readPhrase(plain: string): VersionRange | undefined {
  for (const [pattern, ...bounds] of PHRASES) {
    const found = pattern.exec(plain);
    if (found) return Object.fromEntries(bounds.map((bound, index) => [bound, found[index + 1]]));
  }
  return undefined;
}

/** Whether `end` is only an upper bound and `start` only a lower one. */
function closes(end: VersionRange, start: VersionRange | undefined): boolean {
  return start !== undefined && !(start.fixed ?? start.through) && !(end.from ?? end.after);
}
