/**
 * The one way to parse JSON that somebody else wrote. Only the builder's feeds skip the check of the limits, which would
 * be a second pass over gigabytes; their records are bounded in size.
 */
import { messageOf, RedoubtError } from "../base/mod.ts";

export const MAX_JSON_DEPTH = 64;

export interface JsonLimits {
  maxDepth?: number;
  /** Small values such as `{}` take some twenty times their text in memory, so a limit of size alone is not enough. */
  maxValues?: number;
}

const [BACKSLASH, QUOTE, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [...`\\",[]{}`]
  .map((character) => character.charCodeAt(0));

/**
 * `JSON.parse`, once the text is known to be within the limits. Throws a `RedoubtError` with the code `json_too_deep`,
 * `json_too_large` or `invalid_json`.
 */
export function parseJson(text: string, limits: JsonLimits = {}): unknown {
  checkLimits(text, limits);
  try {
    return JSON.parse(text);
  } catch (cause) {
    const message = `It is not valid JSON (${messageOf(cause).slice(0, 200)}). Check that the file is whole.`;
    throw new RedoubtError("invalid_json", message, { cause });
  }
}

/** Undefined for what {@link parseJson} refuses. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Counts brackets and commas outside strings. It does not check syntax. */
function checkLimits(text: string, { maxDepth = MAX_JSON_DEPTH, maxValues = Infinity }: JsonLimits): void {
  let depth = 0, values = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COMMA) values++;
    else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) depth--;
    else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
      values++;
      if (++depth > maxDepth) {
        throw new RedoubtError("json_too_deep", `The JSON nests deeper than ${maxDepth} levels. Flatten it.`);
      }
    }
  }
  if (values > maxValues) {
    throw new RedoubtError("json_too_large", `The JSON holds over ${maxValues} values. Split it.`);
  }
}

/** Where the string that opens at `start` closes: at the next quote that follows an even number of backslashes. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
