import { memoize } from "../../base/mod.ts";
import { generic, genericParts, numberingOf } from "../generic.ts";
import { MAX_LENGTH, type Scheme } from "../scheme.ts";
import { withoutNotes } from "./installer.ts";

/** Records list the same versions again and again. */
const CACHED_VERSIONS = 5000;

/** The bounds of a range, as a record writes them. */
interface Bounds {
  from?: string;
  fixed?: string;
}

/** How one vendor writes its products' versions, told as a change of spelling into the general order. */
export interface Family {
  /** Tested against a vendor's and a product's name in lower case, with spaces between words and `|` between the two. */
  products: RegExp;
  /** Applies to installed versions and records' alike. It leaves alone what it does not know. */
  spell?(text: string): string;
  /** The version in an installer's name, where the one listed beside it can't be trusted. */
  inName?(name: string): string | undefined;
  /** Tells apart series that are numbered alike and can't be compared. Takes a spelled version. */
  numbering?(spelled: string): string | undefined;
  /** Whether an installed version says less than the records do, so that it is read as the oldest that it may be. */
  isVague?(text: string): boolean;
  /** `1.2` in a record is that release alone, and says nothing for or against `1.2.1`. */
  namesExactReleases?: true;
  /** A release's updates are releases in their own right, so a record of the release does not cover its updates. */
  updatesAreReleases?: true;
  /** Mends a range that the vendor's records write in a way of their own. `except` is a hole in the other ranges. */
  mend?(range: Bounds): { range: Bounds; except?: { from: string; through: string } } | undefined;
}

/** The general order, with what judging a vendor's product needs to know besides. */
export interface VendorScheme extends Scheme<string> {
  family: Family;
  /** The numbers and words of a version, with the zeros that it was written with. */
  parts(text: string): string[];
  /** Versions compare only within one numbering. `value` is the parsed text. */
  numbering(text: string, value: string): string;
}

export function vendorScheme(family: Family): VendorScheme {
  const spell = (text: string): string => {
    if (text.length > MAX_LENGTH) return text;
    const plain = withoutNotes(text);
    return family.spell?.(plain) ?? plain;
  };
  return {
    ...generic,
    family,
    parse: (text) => generic.parse(spell(text)),
    parts: memoize((text: string) => genericParts(spell(text)), CACHED_VERSIONS),
    numbering: (text, value) => family.numbering?.(spell(text)) ?? numberingOf(value),
  };
}

export function isVendorScheme(scheme: Scheme): scheme is VendorScheme {
  return "family" in scheme;
}
