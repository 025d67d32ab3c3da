/** JSON is parsed whole, which takes several times its size in memory. So a large file is first counted in pieces. */
import { decodePieces } from "../io/mod.ts";
import { MAX_JSON_VALUES, requireAtMost, requireFewComponents, requireWholeText } from "./limits.ts";

/** The text before the bracket that opens a list of components. */
const LIST_NAME = /"(?:components|packages|artifacts)"\s*:\s*$/;
const LOOK_BACK = 32;
const SPDX3_PACKAGE = /"software_Package"/g;
const PLAIN_SBOM = /"(?:bomFormat|spdxVersion|@graph|artifacts|components)"\s*:/;
const ENVELOPE = /"payloadType"\s*:/;

const [BACKSLASH, QUOTE, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [...`\\",[]{}`]
  .map((character) => character.charCodeAt(0));

/** Refuses it unless it is an SBOM that is not in base64, and is within the limits. It does not check syntax. */
export function requireLargeSbom(bytes: Uint8Array): void {
  /** For each open array and object, whether its items are components. */
  const open: boolean[] = [];
  let [values, components, isInString, isEscaped, isPlain, before] = [0, 0, false, false, false, ""];
  for (const piece of decodePieces(bytes)) {
    const text = before + piece;
    for (let at = before.length; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (isEscaped) isEscaped = false;
      else if (code === QUOTE) isInString = !isInString;
      else if (isInString) isEscaped = code === BACKSLASH;
      else if (code === COMMA) values++;
      else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) open.pop();
      else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
        values++;
        if (open.at(-1)) components++;
        open.push(code === OPEN_ARRAY && LIST_NAME.test(text.slice(Math.max(0, at - LOOK_BACK), at)));
      }
    }
    components += piece.match(SPDX3_PACKAGE)?.length ?? 0;
    requireFewComponents(components);
    requireAtMost(values, MAX_JSON_VALUES, "values");
    if (ENVELOPE.test(text)) requireWholeText(bytes.length);
    isPlain ||= PLAIN_SBOM.test(text);
    before = text.slice(-LOOK_BACK);
  }
  if (!isPlain) requireWholeText(bytes.length);
}
