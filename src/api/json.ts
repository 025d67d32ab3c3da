/** JSON in and out, within limits. */
import { codeOf, messageOf } from "../base/mod.ts";
import { parseJson } from "../io/mod.ts";
import { Refused } from "./reply.ts";

/** Eight megabytes of `{},` would take hundreds to hold. */
const MAX_JSON_VALUES = 1_000_000;

const ROWS_A_SLICE = 100;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Parses UTF-8 JSON, with or without a byte-order mark. Anything else is a 422. */
export function parseBody(bytes: Uint8Array): unknown {
  try {
    return parseJson(utf8.decode(bytes), { maxValues: MAX_JSON_VALUES });
  } catch (error) {
    const code = codeOf(error);
    if (code === "json_too_deep" || code === "json_too_large") throw new Refused(422, code, messageOf(error));
    const cause = bytes.length === 0 ? "it is empty" : messageOf((error as Error).cause ?? error).slice(0, 200);
    throw new Refused(422, "invalid_json", `The body is not valid JSON in UTF-8: ${cause}`);
  }
}

/** An array whose items are JSON already. */
export class JsonItems {
  constructor(readonly texts: string[]) {}
}

/** What `JSON.stringify` gives for an object whose arrays may be very long, a few rows at a time. */
export function* jsonPieces(object: Record<string, unknown>): Generator<string> {
  yield "{";
  for (const [index, [name, value]] of Object.entries(object).entries()) {
    yield `${index > 0 ? "," : ""}${JSON.stringify(name)}:`;
    if (value instanceof JsonItems) yield* arrayPieces(value.texts, (texts) => texts.join());
    else if (Array.isArray(value)) yield* arrayPieces(value, (rows) => JSON.stringify(rows).slice(1, -1));
    else yield JSON.stringify(value);
  }
  yield "}";
}

function* arrayPieces<Item>(items: Item[], write: (slice: Item[]) => string): Generator<string> {
  yield "[";
  for (let at = 0; at < items.length; at += ROWS_A_SLICE) {
    yield (at > 0 ? "," : "") + write(items.slice(at, at + ROWS_A_SLICE));
  }
  yield "]";
}
