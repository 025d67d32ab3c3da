/** What installers, banners and people put around a version. */

const PLAIN = /^[\w.:+~-]*$/;
const LABEL = /^(?:version|ver\.?|release|firmware|fw|v\.?)[ :]+(?=v?\d)/i;
/** A bracket that is set off by a space holds a note, unless it names a pre-release or an update. */
const BRACKETS =
  / [([](?!alpha|beta|rc|preview|update|patch|hot ?fix|service pack|(?:[sf]p|cu|hf) ?\d)[^()[\]]*[)\]]/gi;
const LAST_WORD = /[ ,]+(?:x64|x86(?:_64)?|amd64|arm64|(?:32|64)[ -]?bit|stable|long-term|release|[a-z]{2}-[A-Z]{2})$/;
/** Windows' file properties write `1, 2, 3, 4`. */
const COMMAS = /^\d+(?:, ?\d+){3}$/;

/** `Version 7.4.3 (x64)` gives `7.4.3`, and `5.12.3 (9638)` gives `5.12.3`. */
export function withoutNotes(text: string): string {
  if (PLAIN.test(text)) return text;
  // Cisco's `15.2 (4) M3` is all version.
  const joined = text.trim().replace(/^(\d+\.\d+) (\(\d{1,2}[a-z]?\)) ?(?=[a-z]+\d*$|\d*$)/i, "$1$2");
  const plain = joined.replace(LABEL, "").replace(BRACKETS, "").replace(LAST_WORD, "").replace(LAST_WORD, "");
  return COMMAS.test(plain) ? plain.replace(/, ?/g, ".") : plain;
}
