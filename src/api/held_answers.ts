/** Caps the memory of large answers that clients have yet to read. */
import { Buffer } from "node:buffer";
import { paced, type Work } from "../base/mod.ts";
import { collectGarbage, freeBytes, requestsInFlight } from "../platform/mod.ts";
import { MemoryBudget, type Share } from "./budget.ts";
import { jsonPieces } from "./json.ts";
import { busy } from "./queue.ts";
import { json, Refused, type Reply } from "./reply.ts";
import type { Call } from "./route.ts";

const MIB = 2 ** 20;
const MAX_JSON_BYTES = 128 * MIB;
const BUDGET = { total: 192 * MIB, perKey: MAX_JSON_BYTES };
const BEFORE_LARGE_WORK = { total: 64 * MIB, perKey: 32 * MIB };
const ROOM_WAIT_MS = 2000;
const POLL_MS = 50;

/**
 * An answer that is sent whole is fastest, but can't be counted. So it may be large only while few requests are in
 * flight. With more, it must fit in the kernel's buffer for the socket.
 */
const WHOLE_BYTES = { few: 2 * MIB, many: 16 * 1024 };
const FEW_REQUESTS = 32;
const CHUNK_BYTES = MIB / 4;

/** Writing an answer leaves several times its size in garbage, which Bun lets pile up past any budget. */
const PARTS_A_COLLECTION = 64;

/** A client that reads nothing for this long loses its answer. */
const STALL_MS = 30_000;

export class HeldAnswers {
  readonly #budget = new MemoryBudget(BUDGET, "large answers are waiting to be read");

  /** Call it before work that takes hundreds of megabytes itself. Throws a 429 if too much stays unread. */
  async makeRoom({ account }: Call): Promise<void> {
    for (let waited = 0; !this.#budget.isWithin(BEFORE_LARGE_WORK, account.record.id); waited += POLL_MS) {
      if (waited >= ROOM_WAIT_MS) throw busy(this.#budget.reason);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    collectGarbage();
  }

  /**
   * The answer for an object whose arrays may be very long. It is written with pauses for other callers, and counted as
   * it grows. One that does not fit is refused, never cut short.
   */
  async json(object: Record<string, unknown>, { account, request }: Call): Promise<Reply> {
    const share = this.#budget.open(account.record.id);
    const parts: Uint8Array<ArrayBuffer>[] = [];
    const free = (): void => {
      parts.splice(0).forEach(freeBytes);
      share.resize(0);
    };
    try {
      const rest = await paced(serialise(object, { parts, share }));
      if (parts.length > 0 && request.method !== "HEAD") {
        parts.push(Buffer.from(rest));
        return json(streamOf(parts, free));
      }
      free();
      return json(rest);
    } catch (error) {
      free();
      throw error;
    }
  }

  /** Makes a large body a stream, which is the only way to learn when it has been read. Throws a 429 if none fits. */
  hold(reply: Reply, { account, request }: Call): Reply {
    const { body } = reply;
    if (!Array.isArray(body) && !isLarge(body)) return reply;
    // Nobody would read the stream.
    if (request.method === "HEAD") return { ...reply, body: null };
    const parts = Array.isArray(body) ? body : [typeof body === "string" ? Buffer.from(body) : body];
    const share = this.#budget.open(account.record.id);
    // An answer over a key's limit takes all of it, so that it can still be had.
    share.resize(Math.min(parts.reduce((sum, part) => sum + part.length, 0), BUDGET.perKey));
    return { ...reply, body: streamOf(parts.flatMap(chunksOf), () => share.resize(0)) };
  }
}

/** Adds to `parts` while there is enough text for one, and returns the rest. */
function* serialise(
  object: Record<string, unknown>,
  { parts, share }: { parts: Uint8Array[]; share: Share },
): Work<string> {
  let size = 0, text = "";
  for (const piece of jsonPieces(object)) {
    yield;
    text += piece;
    if (text.length < CHUNK_BYTES || (parts.length === 0 && fitsWhole(text))) continue;
    parts.push(Buffer.from(text));
    text = "";
    if (parts.length % PARTS_A_COLLECTION === 0) collectGarbage();
    size += parts.at(-1)!.length;
    if (size > MAX_JSON_BYTES) {
      const message = `The answer would be over ${MAX_JSON_BYTES / MIB} MiB. Split the inventory.`;
      throw new Refused(422, "too_many_findings", message);
    }
    share.resize(size);
  }
  return text;
}

function isLarge(body: Reply["body"]): body is string | Uint8Array<ArrayBuffer> {
  return (typeof body === "string" || body instanceof Uint8Array) && !fitsWhole(body);
}

function fitsWhole({ length }: { length: number }): boolean {
  return length < WHOLE_BYTES.many || (length < WHOLE_BYTES.few && requestsInFlight() <= FEW_REQUESTS);
}

function chunksOf(part: Uint8Array): Uint8Array[] {
  const length = Math.ceil(part.length / CHUNK_BYTES);
  return Array.from({ length }, (_, at) => part.subarray(at * CHUNK_BYTES, (at + 1) * CHUNK_BYTES));
}

/** Takes each chunk out of the array as it is sent. Calls `onEnd` after the last, or when the client leaves or stalls. */
function streamOf(chunks: Uint8Array[], onEnd: () => void): ReadableStream<Uint8Array> {
  let timer: ReturnType<typeof setTimeout>;
  const end = (): void => {
    clearTimeout(timer);
    onEnd();
    chunks.length = 0;
  };
  const awaitReader = (controller: ReadableStreamDefaultController): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      end();
      controller.error();
    }, STALL_MS);
  };
  return new ReadableStream({
    start: awaitReader,
    pull(controller): void {
      awaitReader(controller);
      const chunk = chunks.shift();
      if (chunk) return controller.enqueue(chunk);
      end();
      controller.close();
    },
    cancel: end,
  }, { highWaterMark: 0 });
}
