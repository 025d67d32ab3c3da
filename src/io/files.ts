import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync, writeSync } from "node:fs";

const BUFFER_SIZE = 1 << 20;

/** For short texts, each of which is decoded before the next is read. */
const scratch = Buffer.allocUnsafeSlow(1 << 16);

/** Writes a new file from many small pieces, with few system calls. */
export class FileWriter implements Disposable {
  readonly #fd: number;
  readonly #buffer = Buffer.allocUnsafe(BUFFER_SIZE);
  #buffered = 0;
  #flushed = 0;

  constructor(file: string) {
    this.#fd = openSync(file, "w");
  }

  /** The number of bytes written so far, which is where the next piece will start. */
  get size(): number {
    return this.#flushed + this.#buffered;
  }

  write(piece: string | Uint8Array): void {
    const isText = typeof piece === "string";
    const mostBytes = isText ? piece.length * 3 : piece.length;
    if (mostBytes > BUFFER_SIZE - this.#buffered) this.flush();
    if (mostBytes > BUFFER_SIZE) {
      this.#writeAll(isText ? Buffer.from(piece) : piece);
    } else if (isText) {
      this.#buffered += this.#buffer.write(piece, this.#buffered);
    } else {
      this.#buffer.set(piece, this.#buffered);
      this.#buffered += piece.length;
    }
  }

  flush(): void {
    const pending = this.#buffer.subarray(0, this.#buffered);
    this.#buffered = 0;
    this.#writeAll(pending);
  }

  #writeAll(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length;) done += writeSync(this.#fd, bytes, done);
    this.#flushed += bytes.length;
  }

  [Symbol.dispose](): void {
    try {
      this.flush();
    } finally {
      closeSync(this.#fd);
    }
  }
}

/** Reads pieces of a file by position. The kernel's page cache keeps the hot ones, outside this process's memory. */
export class FileReader {
  #fd: number;

  constructor(readonly file: string) {
    this.#fd = openSync(file, "r");
  }

  /** Fills `target`, from `at` on, with the bytes from `start` up to `end`. Returns where they end in `target`. */
  readInto(target: Uint8Array, at: number, start: number, end: number): number {
    for (let position = start; position < end;) {
      const count = readSync(this.#fd, target, at, end - position, position);
      if (count === 0) throw new Error(`"${this.file}" is damaged: it ends before byte ${end}.`);
      position += count;
      at += count;
    }
    return at;
  }

  text(start: number, end: number): string {
    const bytes = end - start <= scratch.length ? scratch : Buffer.allocUnsafe(end - start);
    return bytes.toString("utf8", 0, this.readInto(bytes, 0, start, end));
  }

  /** A later read fails: it must never reach another file that was given the same descriptor. */
  close(): void {
    if (this.#fd >= 0) closeSync(this.#fd);
    this.#fd = -1;
  }
}
