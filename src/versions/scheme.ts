export type SchemeName =
  | "semver"
  | "go"
  | "pep440"
  | "maven"
  | "rubygems"
  | "nuget"
  | "composer"
  | "pub"
  | "dpkg"
  | "rpm"
  | "apk"
  | "generic";

/** One way of writing and ordering versions. Parse once, then compare as often as needed. */
export interface Scheme<V = unknown> {
  name: SchemeName;
  /** Gives undefined for text that is no version of this scheme, such as a branch, a range or a hash. Never throws. */
  parse(text: string): V | undefined;
  /** A total order on this scheme's parsed versions: -1 if `a` is older, 0 if they are equal, 1 if `a` is newer. */
  compare(a: V, b: V): number;
}

/** No real version is longer. */
export const MAX_LENGTH = 128;
const SPACE_OR_RANGE_SYNTAX = /[\s\p{C}*<>=,|/]/u;
const WILDCARD = /^v?(?:\d+\.)*x(?:\.x)*(?:-dev)?$/i;
const HEX_RUN = /^[0-9a-f]{7,}$/i;
/** Runs of hex digits that are far likelier a number or a date (`20230101`, `20230101a`) than a commit. */
const NUMBER_LIKE = /^(?:\d{1,39}|(?:19|20)\d{6}[a-f]\d?)$/i;

/**
 * Builds a scheme whose `read` never sees what is a version in no scheme: nothing, a range, a wildcard, a commit hash,
 * free text. The cap on length also bounds the time that any pattern can take.
 */
export function defineScheme<V>(
  name: SchemeName,
  { read, compare }: { read: (text: string) => V | undefined; compare: (a: V, b: V) => number },
): Scheme<V> {
  return {
    name,
    compare,
    parse(text: string): V | undefined {
      if (text.length > MAX_LENGTH) return undefined;
      const trimmed = text.trim();
      const isHash = HEX_RUN.test(trimmed) && !NUMBER_LIKE.test(trimmed);
      if (trimmed === "" || isHash || WILDCARD.test(trimmed)) return undefined;
      return SPACE_OR_RANGE_SYNTAX.test(trimmed) ? undefined : read(trimmed);
    },
  };
}
