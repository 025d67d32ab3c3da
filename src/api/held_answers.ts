/** Caps the memory of large answers that clients have yet to read. */
import { Buffer } from "node:buffer";
import { paced, type Work } from "../base/mod.ts";
import { collectGarbage, freeBytes } from "../platform/mod.ts";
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

/** A smaller answer is sent whole, and as a rule fits in the kernel's buffer for the socket. */
const LARGE_BYTES = MIB / 2;
const CHUNK_BYTES = MIB / 4;

/** Writing an answer leaves several times its size in garbage, which Bun lets pile up past any budget. */
const PARTS_A_COLLECTION = 32;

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
      if (parts.length > 0 && request.method !== "HEAD") return json(streamOf([...parts, Buffer.from(rest)], free));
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
    return { ...reply, body: streamOf(parts, () => share.resize(0)) };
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
    if (text.length < LARGE_BYTES) continue;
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
  return (typeof body === "string" || body instanceof Uint8Array) && body.length >= LARGE_BYTES;
}

function chunksOf(part: Uint8Array): Uint8Array[] {
  const length = Math.ceil(part.length / CHUNK_BYTES);
  return Array.from({ length }, (_, at) => part.subarray(at * CHUNK_BYTES, (at + 1) * CHUNK_BYTES));
}

/** Calls `onEnd` once the parts are read, or the client has left or stalled. */
function streamOf(parts: Uint8Array[], onEnd: () => void): ReadableStream<Uint8Array> {
  const chunks = parts.flatMap(chunksOf);
  let timer: ReturnType<typeof setTimeout>;
  const end = (): void => {
    clearTimeout(timer);
    chunks.length = 0;
    onEnd();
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
      // A copy, since the runtime may still be sending the last chunk when `onEnd` frees the parts.
      if (chunk) return controller.enqueue(new Uint8Array(chunk));
      end();
      controller.close();
    },
    cancel: end,
  }, { highWaterMark: 0 });
}
