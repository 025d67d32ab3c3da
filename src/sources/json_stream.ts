import { Buffer } from "node:buffer";
import type { InputFile } from "./format.ts";

const MAX_PIECE_SIZE = 64 << 20;
const MAX_OPENING_SIZE = 64;
const MAX_WRONG_GUESSES = 8;

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/**
 * Streams the array under `member` of a JSON object, and returns the object with that array emptied. Malformed or
 * truncated JSON throws. It only finds where each element ends and leaves the rest to `JSON.parse`, which is several
 * times faster than a streaming parser.
 */
export async function eachElement(
  file: Pick<InputFile, "chunks">,
  member: string,
  visit: (element: unknown) => void,
): Promise<Record<string, unknown>> {
  const splitter = new Splitter(member, visit);
  for await (const chunk of file.chunks()) splitter.push(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
  return splitter.finish();
}

class Splitter {
  #depth = 0;
  #inString = false;
  #escaped = false;
  #inArray = false;
  #afterComma = false;
  #wrongGuesses = 0;
  /** The document outside the array, so far. */
  #envelope = "";
  /** The start of the element, or of the stretch of envelope, that the last chunk ended in. */
  #carried: Buffer[] = [];
  #carriedSize = 0;

  constructor(readonly member: string, readonly visit: (element: unknown) => void) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let at = this.#nextBoundary(chunk, 0); at >= 0; at = this.#nextBoundary(chunk, at + 1)) {
      const byte = chunk[at];
      if (this.#inArray) {
        const text = this.#take(chunk, start, at);
        if (byte === COMMA || this.#afterComma || text.trim() !== "") this.visit(JSON.parse(text));
        this.#afterComma = this.#inArray = byte === COMMA;
        if (this.#inArray) at = this.#skipAhead(chunk, at);
        start = this.#inArray ? at + 1 : at;
      } else if (byte === OPEN_ARRAY) {
        const text = this.#take(chunk, start, at + 1);
        this.#envelope += text;
        this.#inArray = /"([^"]*)"\s*:\s*\[$/.exec(text.slice(-1024))?.[1] === this.member;
        if (this.#envelope.length > MAX_PIECE_SIZE) throw tooLarge();
        start = at + 1;
      }
    }
    this.#carried.push(chunk.subarray(start));
    this.#carriedSize += chunk.length - start;
    if (this.#carriedSize > MAX_PIECE_SIZE) throw tooLarge();
  }

  /**
   * Elements mostly open alike, as in `,{"cve":`, and searching for that is far faster than reading every byte. What
   * lies before a match is a whole element if it parses. Takes a comma between elements, and returns the last it reached.
   */
  #skipAhead(chunk: Buffer, comma: number): number {
    const opening = /^,\s*\{\s*"\w+"/.exec(chunk.toString("latin1", comma, comma + MAX_OPENING_SIZE))?.[0];
    if (!opening || this.#wrongGuesses >= MAX_WRONG_GUESSES) return comma;
    const needle = Buffer.from(opening, "latin1");
    for (let next; (next = chunk.indexOf(needle, comma + 1)) >= 0; comma = next) {
      let element: unknown;
      try {
        element = JSON.parse(chunk.toString("utf8", comma + 1, next));
      } catch {
        this.#wrongGuesses++;
        break;
      }
      this.visit(element);
    }
    return comma;
  }

  finish(): Record<string, unknown> {
    if (this.#depth > 0 || this.#inString) throw new Error("it is truncated");
    const envelope = JSON.parse((this.#envelope + this.#take(Buffer.alloc(0), 0, 0)).trimStart());
    if (!Array.isArray(envelope?.[this.member])) throw new Error(`it has no "${this.member}" array`);
    return envelope;
  }

  /** The next bracket or comma of a value that sits directly in the top object, or -1. */
  #nextBoundary(chunk: Buffer, from: number): number {
    const end = chunk.length;
    let [at, depth, inString] = [from, this.#depth, this.#inString];
    if (this.#escaped) at++;
    let found = -1;
    while (at < end && found < 0) {
      let byte = chunk[at++]!;
      if (inString) {
        while (byte !== QUOTE && byte !== BACKSLASH && at < end) byte = chunk[at++]!;
        if (byte === BACKSLASH) at++;
        else if (byte === QUOTE) inString = false;
      } else if (byte === QUOTE) {
        inString = true;
      } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (++depth === 2) found = at - 1;
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
        if (depth-- === 2) found = at - 1;
      } else if (byte === COMMA && depth === 2) {
        found = at - 1;
      }
    }
    [this.#depth, this.#inString, this.#escaped] = [depth, inString, at > end];
    return found;
  }

  #take(chunk: Buffer, start: number, end: number): string {
    if (this.#carried.length === 0) return chunk.toString("utf8", start, end);
    const whole = Buffer.concat([...this.#carried, chunk.subarray(start, end)]);
    [this.#carried, this.#carriedSize] = [[], 0];
    return whole.toString();
  }
}

function tooLarge(): Error {
  return new Error(`one record is larger than ${MAX_PIECE_SIZE >> 20} MiB`);
}
