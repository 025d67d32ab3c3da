/** What an advisory says to do about one product, and the versions that it names as fixes. */
import { firmwareNumbers, squash, withoutAsides } from "../../naming/mod.ts";
import type { CsafRemark } from "./document.ts";

const MAX_TEXT_READ = 4000;
const MAX_TEXT_SHOWN = 400;
const MIN_NAME_LENGTH = 4;

const QUALIFIERS = String.raw`(?: ?(?:SP|SR|CU|R|P|HF|Upd|Update|Patch|Hotfix) ?\d+)`;
const VERSION = new RegExp(
  String
    .raw`(?<![\w.-])(?:(?:[A-Z]+-)?(?:S?v\.?|R)?\d+(?:\.\d+)+[a-z]?${QUALIFIERS}*|v\d+${QUALIFIERS}*|\d+${QUALIFIERS}+)` +
    String.raw`(?![\w-]|\.\w|,? (?:and|or) (?:prior|earlier|before|below|older))`,
  "gi",
);
/** The fixes follow these words, to the end of the sentence. */
const BEFORE_FIX =
  /\b(?:updat|upgrad|migrat)\w*\b.*?(?<!\b(?:prior|up))\s(?:to|with)\b|\b(?:fixed|corrected|resolved|addressed|patched) in\b|\b(?:released|install|apply)\b/i;
/** In a vendor's fix, a sentence with these words names no other version. */
const ONLY_FIX = /\b(?:or|and) (?:later|newer|higher)\b|\bincludes a fix\b|: version \S+$/i;
/** From these words on, a sentence is about what is affected. */
const AFTER_FIX = /\b(?:prior to|earlier than|before|affect\w*|from|if|using|running)\b.*/i;

export interface Remedy {
  text: string;
  fixes: string[];
}

/** Reads one advisory's remediations. Many list every product's fix under all products, and only the words tell whose. */
export class Remedies {
  readonly #names: string[];
  readonly #mentions = new Map<string, string[]>();
  readonly #fixes = new Map<string, string[]>();

  constructor(productNames: string[]) {
    this.#names = [...new Set(productNames.map(keyOf))].filter(({ length }) => length >= MIN_NAME_LENGTH)
      .sort((a, b) => b.length - a.length);
  }

  /** `remarks` are those that list the product. */
  of(productName: string, remarks: CsafRemark[]): Remedy {
    const own = remarks.filter((remark) => this.#mentionsIn(remark).includes(keyOf(productName)));
    const general = remarks.filter((remark) => this.#mentionsIn(remark).length === 0);
    const fixing = (some: CsafRemark[]): CsafRemark[] => some.filter((remark) => this.#fixesIn(remark).length > 0);
    // Where fixes go by name, one that names no known product is for one under another spelling.
    const goesByName = fixing(remarks).some((remark) => !general.includes(remark));
    const fixes = fixing(goesByName ? own : general);
    const advice = fixes.length > 0
      ? fixes
      : mostUseful([...own, ...goesByName ? general.filter((each) => !fixing([each])[0]) : general]);
    return { text: textOf(advice), fixes: [...new Set(fixes.flatMap((remark) => this.#fixesIn(remark)))] };
  }

  /** The longest names first, so that "CompactLogix 5380 Process" is no mention of "CompactLogix 5380". */
  #mentionsIn({ details }: CsafRemark): string[] {
    if (!this.#mentions.has(details)) {
      let rest = squash(details.slice(0, MAX_TEXT_READ));
      this.#mentions.set(details, this.#names.filter((name) => rest !== (rest = rest.replaceAll(name, " "))));
    }
    return this.#mentions.get(details)!;
  }

  #fixesIn({ category, details }: CsafRemark): string[] {
    if (category !== "vendor_fix" && category !== "mitigation") return [];
    const key = category + details;
    if (!this.#fixes.has(key)) this.#fixes.set(key, fixesIn(details, category === "vendor_fix"));
    return this.#fixes.get(key)!;
  }
}

function keyOf(name: string): string {
  return squash(withoutAsides(name).replace(/\b(?:controllers?|series|family|firmware|software)\b/gi, ""));
}

function fixesIn(details: string, isVendorFix: boolean): string[] {
  const sentences = details.slice(0, MAX_TEXT_READ).replace(/https?:\S+/g, "").replace(/\s+/g, " ").split(
    /\. (?=[A-Z])/,
  );
  return sentences.flatMap((sentence) => {
    const opening = BEFORE_FIX.exec(sentence);
    if (!opening && !(isVendorFix && ONLY_FIX.test(sentence))) return [];
    const rest = opening ? sentence.slice(opening.index + opening[0].length) : sentence.replace(/^.*: /, "");
    return rest.replace(AFTER_FIX, "").match(VERSION) ?? [];
  }).map((version) => version.replace(/^v\.?/i, "")).filter(firmwareNumbers);
}

const CATEGORIES = ["vendor_fix", "no_fix_planned", "none_available", "workaround", "mitigation"];

/** A line that ends in a colon only announces the next. */
function mostUseful(remarks: CsafRemark[]): CsafRemark[] {
  const telling = remarks.filter(({ details }) => details !== "" && !details.endsWith(":"));
  return CATEGORIES.flatMap((category) => telling.filter((remark) => remark.category === category)).slice(0, 2);
}

function textOf(remarks: CsafRemark[]): string {
  const sentences = new Set(remarks.map(({ details }) => details.replace(/\s+/g, " ").replace(/[^.]$/, "$&.")));
  const text = [...sentences].join(" ");
  return text.length > MAX_TEXT_SHOWN ? `${text.slice(0, MAX_TEXT_SHOWN).replace(/ \S*$/, "")}…` : text;
}
