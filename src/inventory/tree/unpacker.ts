import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf, messageOf, RedoubtError } from "../../base/mod.ts";
import { type Content, InflationBudget } from "../../io/mod.ts";
import { invalid } from "../errors.ts";
import { type ByteSource, descriptorSource, memorySource, partOf } from "./bytes.ts";
import { decompressed } from "./compression.ts";

/** Says which step is under way, and how far it is. A total of 0 is unknown. */
export type Progress = (step: string, done: number, total: number) => void;

const MAX_UNPACKED_BYTES = 64 * 2 ** 30;
const HELD_IN_MEMORY = 8 << 20;

/**
 * Makes compressed data readable by position. What is too large for memory goes into one temporary file, which has no
 * name from the start, so that it is gone however the process ends.
 */
export class Unpacker implements Disposable {
  readonly #budget: InflationBudget;
  readonly #maxBytes: number;
  readonly #progress?: Progress;
  #unpacked = 0;
  #written = 0;
  #fd?: number;

  /** `size` is that of the whole target, as it came. */
  constructor(size: number, { maxBytes = MAX_UNPACKED_BYTES, progress }: { maxBytes?: number; progress?: Progress }) {
    this.#budget = new InflationBudget(size);
    this.#maxBytes = maxBytes;
    this.#progress = progress;
  }

  /** An archive that may be compressed, without its compression. */
  async unpack(source: ByteSource, step = "Unpacking"): Promise<ByteSource> {
    let done = 0;
    const onRead = (bytes: number): void => this.#progress?.(step, done += bytes, source.size);
    const chunks = decompressed(source, onRead);
    return metered(chunks ? await this.keep(chunks) : source);
  }

  async keep(content: Content): Promise<ByteSource> {
    const [start, held]: [number, Uint8Array[]] = [this.#written, []];
    for await (const chunk of content instanceof Uint8Array ? [content] : content) {
      this.#count(chunk.length);
      held.push(chunk);
      if (this.#unpacked > HELD_IN_MEMORY) held.splice(0).forEach((each) => this.#write(each));
    }
    if (this.#written === start) return memorySource(Buffer.concat(held));
    return partOf(descriptorSource(this.#fd!, this.#written), start, this.#written - start);
  }

  #count(bytes: number): void {
    this.#budget.spend(bytes);
    this.#unpacked += bytes;
    if (this.#unpacked > this.#maxBytes) throw invalid(`It unpacks to more than ${this.#maxBytes / 2 ** 20} MiB.`);
  }

  #write(bytes: Uint8Array): void {
    try {
      if (this.#fd === undefined) {
        const path = join(tmpdir(), `redoubt-${randomUUID()}`);
        this.#fd = openSync(path, "wx+", 0o600);
        unlinkSync(path);
      }
      for (let done = 0; done < bytes.length;) {
        done += writeSync(this.#fd, bytes, done, bytes.length - done, this.#written + done);
      }
      this.#written += bytes.length;
    } catch (cause) {
      const reason = codeOf(cause) ?? messageOf(cause);
      const message = `It cannot be unpacked in "${tmpdir()}" (${reason}). Set TMPDIR to a folder with room for it.`;
      throw new RedoubtError("write_failed", message, { cause });
    }
  }

  [Symbol.dispose](): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

/** Links let an archive offer one large file under a million names. */
function metered(source: ByteSource): ByteSource {
  const budget = new InflationBudget(source.size);
  return {
    size: source.size,
    read(start, length) {
      budget.spend(Math.min(length, source.size));
      return source.read(start, length);
    },
  };
}
