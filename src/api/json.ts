/** JSON in and out, in slices, so that one large document never holds up other callers. */
import { Buffer } from "node:buffer";
import { JSONParser } from "@streamparser/json";
import { messageOf } from "../base/mod.ts";
import { nextTurn } from "../platform/mod.ts";
import { Refused } from "./reply.ts";

export const MAX_JSON_DEPTH = 64;
/** Eight megabytes of `{},` would take hundreds to hold. */
const MAX_JSON_VALUES = 1_000_000;
const MAX_ANSWER_MIB = 128;

/** The built-in parser is many times faster, and up to this size it is done in a few milliseconds. */
const PARSE_AT_ONCE_BYTES = 2 * 2 ** 20;
const PARSE_SLICE_BYTES = 32 * 1024;
const ROWS_A_SLICE = 500;
const TEXT_A_TURN = 512 * 1024;

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from(`"\\,[]{}`);

/** Follows the nesting of JSON as it arrives, to refuse what would be costly to parse. It does not check syntax. */
export class JsonShape {
  #state = { depth: 0, values: 0, inString: false, escaped: false };

  check(chunk: Uint8Array): void {
    let { depth, values, inString, escaped } = this.#state;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (byte === COMMA) values++;
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        values++;
        if (++depth > MAX_JSON_DEPTH) {
          throw new Refused(422, "json_too_deep", `The body nests deeper than ${MAX_JSON_DEPTH} levels. Flatten it.`);
        }
      }
    }
    if (values > MAX_JSON_VALUES) {
      throw new Refused(422, "json_too_large", `The body holds over ${MAX_JSON_VALUES} values. Split the inventory.`);
    }
    this.#state = { depth, values, inString, escaped };
  }
}

/** Parses UTF-8 JSON, with or without a byte-order mark. Anything else is a 422. */
export async function parseJson(chunks: Uint8Array[]): Promise<unknown> {
  const bytes = Buffer.concat(chunks);
  try {
    if (bytes.length > PARSE_AT_ONCE_BYTES && !holdsInnerMark(bytes)) return await parseInSlices(bytes);
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    const cause = bytes.length === 0 ? "it is empty" : messageOf(error).slice(0, 200);
    throw new Refused(422, "invalid_json", `The body is not valid JSON in UTF-8: ${cause}`);
  }
}

/** The streaming parser drops a U+FEFF that starts a string, as in a name from a CSV's first cell. Clients join on it. */
function holdsInnerMark(bytes: Buffer): boolean {
  return ["\ufeff", "\\ufeff", "\\uFEFF"].some((mark) => bytes.includes(mark, 1));
}

async function parseInSlices(bytes: Uint8Array): Promise<unknown> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const parser = new JSONParser({ paths: ["$"] });
  let document: unknown;
  parser.onValue = ({ value }) => document = value;
  for (let at = 0; at < bytes.length; at += PARSE_SLICE_BYTES) {
    const end = at + PARSE_SLICE_BYTES;
    parser.write(decoder.decode(bytes.subarray(at, end), { stream: end < bytes.length }));
    await nextTurn();
  }
  if (!parser.isEnded) parser.end();
  if (document === undefined) throw new Error("it holds no value");
  return document;
}

/** `JSON.stringify` for an object whose arrays may be very long. Too long an answer is refused, never cut short. */
export async function stringifyInSlices(object: Record<string, unknown>): Promise<Blob | string> {
  const parts: Buffer<ArrayBuffer>[] = [];
  let size = 0;
  let text = "";
  for (const piece of piecesOf(object)) {
    text += piece;
    if (text.length < TEXT_A_TURN) continue;
    const part = Buffer.from(text);
    parts.push(part);
    size += part.length;
    text = "";
    if (size > MAX_ANSWER_MIB * 2 ** 20) {
      throw new Refused(
        422,
        "too_many_findings",
        `The answer would be over ${MAX_ANSWER_MIB} MiB. Split the inventory.`,
      );
    }
    await nextTurn();
  }
  return parts.length === 0 ? text : new Blob([...parts, text]);
}

function* piecesOf(object: Record<string, unknown>): Generator<string> {
  yield "{";
  for (const [index, [name, value]] of Object.entries(object).entries()) {
    yield `${index > 0 ? "," : ""}${JSON.stringify(name)}:`;
    if (!Array.isArray(value)) {
      yield JSON.stringify(value);
      continue;
    }
    yield "[";
    for (let at = 0; at < value.length; at += ROWS_A_SLICE) {
      yield (at > 0 ? "," : "") + JSON.stringify(value.slice(at, at + ROWS_A_SLICE)).slice(1, -1);
    }
    yield "]";
  }
  yield "}";
}
