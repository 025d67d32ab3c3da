/** Receives request bodies within limits of size, time and memory. */
import type { Buffer } from "node:buffer";
import { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { readAtMost, through } from "../io/mod.ts";
import { freeBytes } from "../platform/mod.ts";
import { MemoryBudget, type Share } from "./budget.ts";
import { JobQueue } from "./queue.ts";
import { Refused } from "./reply.ts";
import type { Call } from "./route.ts";

const MIB = 2 ** 20;
const MAX_BODY_BYTES = 8 * MIB;
/** Both as sent and as unpacked. */
export const MAX_FILE_BYTES = 32 * MIB;

/** Most hosts' inventories are smaller. Larger bodies are kept apart, so that these never wait behind one. */
export const SMALL_BODY_BYTES = MIB / 2;

/** How long the rest of a body that is too large is read and thrown away. */
const DISCARD_MS = 500;

/** A body in memory. Disposing of it frees the bytes, and gives their share of the budget back. */
export interface Body extends Disposable {
  bytes: Buffer;
}

type Upload = Pick<Call, "request" | "account">;

/** There is one for the server, so that all routes share its budget. */
export class BodyReader {
  readonly #budget = new MemoryBudget({ total: 64 * MIB, perKey: 32 * MIB }, "large bodies are being sent");
  /** A timer makes a whole fleet send at once. */
  readonly #smallBudget = new MemoryBudget({ total: 256 * MIB, perKey: 224 * MIB }, "bodies are being sent");
  /** The size of a file is known only once it is unpacked, so one at a time may be outside the budget. */
  readonly #unpacking = new JobQueue(1, "files are being unpacked");

  constructor(readonly timeoutMs: number) {}

  /** An uncompressed body, such as JSON for `parseBody`. It is refused as soon as any limit is passed. */
  read(call: Upload): Promise<Body> {
    return this.#receive(call, { maxBytes: MAX_BODY_BYTES, encodings: ["identity"] });
  }

  /** A file of any format. A gzipped one is unpacked, whether or not `Content-Encoding` says that it is one. */
  async readFile(call: Upload): Promise<Body> {
    const body = await this.#receive(call, { maxBytes: MAX_FILE_BYTES, encodings: ["identity", "gzip", "x-gzip"] });
    if (encodingOf(call.request) === "identity" && !(body.bytes[0] === 0x1f && body.bytes[1] === 0x8b)) return body;
    const bytes = await this.#unpacking.run(() => unpack(body.bytes)).finally(body[Symbol.dispose]);
    const share = this.#shareFor(call, bytes.length);
    share.resize(bytes.length);
    return bodyOf(bytes, share);
  }

  /** A body of unknown size, NaN, counts as large. */
  #shareFor({ account }: Upload, size: number): Share {
    return (size <= SMALL_BODY_BYTES ? this.#smallBudget : this.#budget).open(account.record.id);
  }

  async #receive(
    call: Upload,
    { maxBytes, encodings }: { maxBytes: number; encodings: string[] },
  ): Promise<Body> {
    const { request } = call;
    if (!encodings.includes(encodingOf(request))) {
      const message = `This route does not take that Content-Encoding. Send the body uncompressed.`;
      throw new Refused(415, "unsupported_encoding", message);
    }
    const declared = Number(request.headers.get("content-length") ?? NaN);
    const share = this.#shareFor(call, declared);
    try {
      if (declared > maxBytes) throw tooLarge(maxBytes);
      const chunks: Uint8Array[] = [];
      const arrived = counted(arriving(request, this.timeoutMs), { share, chunks });
      const bytes = await readAtMost(arrived, maxBytes, () => tooLarge(maxBytes));
      // When a fleet sends at once, they would double the bodies' memory before any collection.
      for (const chunk of chunks) if (chunk.length === chunk.buffer.byteLength) freeBytes(chunk);
      return bodyOf(bytes, share);
    } catch (error) {
      share.resize(0);
      // Many clients read no answer until they have sent everything, and would see only a broken connection.
      if (error instanceof Refused && [413, 429].includes(error.reply.status)) {
        await discard(request);
      }
      throw error;
    }
  }
}

function bodyOf(bytes: Buffer, share: Share): Body {
  return {
    bytes,
    [Symbol.dispose](): void {
      // It has waited in a queue, and would now wait long for a collection of old garbage.
      freeBytes(bytes);
      share.resize(0);
    },
  };
}

function encodingOf(request: Request): string {
  return request.headers.get("content-encoding")?.toLowerCase() ?? "identity";
}

function tooLarge(maxBytes: number): Refused {
  return new Refused(413, "body_too_large", `The body is over ${maxBytes / MIB} MiB. Split the inventory.`);
}

async function unpack(bytes: Buffer): Promise<Buffer> {
  try {
    const chunks = through(Readable.from([bytes]), createGunzip({ chunkSize: MIB / 4 }));
    return await readAtMost(chunks, MAX_FILE_BYTES, () => tooLarge(MAX_FILE_BYTES));
  } catch (error) {
    if (error instanceof Refused) throw error;
    throw new Refused(422, "invalid_gzip", "The body is not a whole gzip file. Send it again.");
  }
}

/** Adds each chunk to `share` and `chunks` once it is taken, so that too large a body is a 413 and not a 429. */
async function* counted(
  body: AsyncIterable<Uint8Array>,
  { share, chunks }: { share: Share; chunks: Uint8Array[] },
): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of body) {
    yield chunk;
    chunks.push(chunk);
    share.resize(size += chunk.length);
  }
}

async function discard(request: Request): Promise<void> {
  try {
    for await (const _chunk of arriving(request, DISCARD_MS));
  } catch {
    // The refusal is sent all the same.
  }
}

/** The rest of the body, all of which must arrive within `timeoutMs`. */
async function* arriving(request: Request, timeoutMs: number): AsyncGenerator<Uint8Array> {
  const reader = request.body?.getReader();
  if (!reader) return;
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    // This fails the read that is waiting. Cancelling the body would close the connection before the 408 is sent.
    reader.releaseLock();
  }, timeoutMs);
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } catch {
    if (!isLate) throw new Refused(400, "body_incomplete", "The body broke off before its end. Send it again.");
    const message = `The body did not arrive within ${timeoutMs / 1000} s. Send it faster, or split the inventory.`;
    throw new Refused(408, "body_timeout", message, { Connection: "close" });
  } finally {
    clearTimeout(timer);
    reader.releaseLock();
  }
}
