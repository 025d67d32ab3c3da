/**
 * The only way to read a derived file: every byte is checked as it is read, so damage gives an error and never a wrong
 * answer. Beside each file lies `NAME.crc`, which holds the CRC-32 of all that comes before each block boundary. So one
 * pass over any run of blocks checks them, starting from the sum before the run and ending at the sum after it.
 */
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { crc32 } from "node:zlib";
import { paced, RedoubtError, type Work } from "../base/mod.ts";
import { FileReader } from "../io/mod.ts";

/** The code of the error that a damaged file gives. */
export const DAMAGED_DATA = "damaged_data";

const SUFFIX = ".crc";
const BLOCK = 1024;
const MOST_AT_ONCE = 512 * BLOCK;

/** Up to this size, copying a piece out of its blocks costs less than reading their ends apart. */
const SHORT_READ = 32 * BLOCK;

const scratch = Buffer.allocUnsafeSlow(MOST_AT_ONCE);
const listeners = new Set<(file: string) => void>();

/** Calls `listener` whenever a read finds damage, whatever becomes of the error. Returns a function that stops that. */
export function onDamage(listener: (file: string) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function damaged(file: string, cause?: unknown): RedoubtError {
  for (const listener of listeners) listener(file);
  const message = `The index file "${basename(file)}" is damaged, so there is no reliable answer. ` +
    'Redoubt builds it again from the signed data: try again in a minute, and see "redoubt status".';
  return new RedoubtError(DAMAGED_DATA, message, { cause });
}

/** Writes the checksums of every file in a folder of derived files. */
export function writeChecksums(dir: string): void {
  for (const name of readdirSync(dir).filter((name) => !name.endsWith(SUFFIX))) {
    const file = join(dir, name), { size } = statSync(file);
    const sums = new Uint32Array(Math.ceil(size / BLOCK) + 1);
    const reader = new FileReader(file);
    try {
      for (let start = 0, block = 0; start < size; start += MOST_AT_ONCE) {
        const length = reader.readInto(scratch, 0, start, Math.min(size, start + MOST_AT_ONCE));
        for (let at = 0; at < length; at += BLOCK, block++) {
          sums[block + 1] = crc32(scratch.subarray(at, Math.min(length, at + BLOCK)), sums[block]);
        }
      }
    } finally {
      reader.close();
    }
    writeFileSync(file + SUFFIX, sums);
  }
}

/** The checksums of a file, which must have as many blocks as `size` makes. */
function readChecksums(file: string, size: number): Uint32Array {
  const bytes = readFileSync(file + SUFFIX);
  const sums = new Uint32Array(Math.ceil(size / BLOCK) + 1);
  if (bytes.length !== sums.byteLength) throw damaged(file);
  new Uint8Array(sums.buffer).set(bytes);
  return sums;
}

/** Whether `bytes`, which start at a block boundary and end at one or at the file's end, are as they were written. */
function isIntact(bytes: Uint8Array, start: number, sums: Uint32Array): boolean {
  return crc32(bytes, sums[start / BLOCK]) === sums[Math.ceil((start + bytes.length) / BLOCK)];
}

/** Reads a whole derived file, without blocking. */
export async function readDerived(file: string): Promise<Buffer> {
  const bytes = await readFile(file);
  const sums = readChecksums(file, bytes.length);
  function* check(): Work<void> {
    for (let start = 0; start < bytes.length; start += MOST_AT_ONCE) {
      if (!isIntact(bytes.subarray(start, start + MOST_AT_ONCE), start, sums)) throw damaged(file);
      yield;
    }
  }
  await paced(check());
  return bytes;
}

/** Reads pieces of a derived file by position. The kernel's page cache keeps the hot ones. */
export class DerivedFile {
  readonly #size: number;
  readonly #sums: Uint32Array;
  readonly #reader: FileReader;
  #isClosed = false;

  constructor(readonly file: string) {
    this.#size = statSync(file).size;
    this.#sums = readChecksums(file, this.#size);
    this.#reader = new FileReader(file);
  }

  /** Fills `target`, from `at` on, with the bytes from `start` up to `end`. Returns where they end in `target`. */
  readInto(target: Uint8Array, at: number, start: number, end: number): number {
    if (end - start <= SHORT_READ) {
      return at + scratch.copy(target, at, this.#load(start, end), start % BLOCK + end - start);
    }
    const before = start - start % BLOCK, after = this.#blockEnd(end);
    let sum = this.#sums[before / BLOCK];
    // An empty piece is left out, since zlib may answer one with its initial value.
    if (before < start) sum = crc32(this.#read(scratch, before, start), sum);
    sum = crc32(this.#read(target.subarray(at), start, end), sum);
    if (end < after) sum = crc32(this.#read(scratch, end, after), sum);
    if (sum !== this.#sums[Math.ceil(after / BLOCK)]) throw damaged(this.file);
    return at + end - start;
  }

  text(start: number, end: number): string {
    if (end - start <= SHORT_READ) return scratch.toString("utf8", this.#load(start, end), start % BLOCK + end - start);
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.toString("utf8", 0, this.readInto(bytes, 0, start, end));
  }

  close(): void {
    this.#isClosed = true;
    this.#reader.close();
  }

  /** Puts in `scratch` the checked blocks that hold the piece, and returns where it starts there. */
  #load(start: number, end: number): number {
    const before = start - start % BLOCK;
    if (start < end && !isIntact(this.#read(scratch, before, this.#blockEnd(end)), before, this.#sums)) {
      throw damaged(this.file);
    }
    return start - before;
  }

  #blockEnd(end: number): number {
    return Math.max(end, Math.min(this.#size, Math.ceil(end / BLOCK) * BLOCK));
  }

  /** Returns the part of `target` that it filled, unchecked. */
  #read(target: Uint8Array, start: number, end: number): Uint8Array {
    try {
      return target.subarray(0, this.#reader.readInto(target, 0, start, end));
    } catch (error) {
      throw this.#isClosed ? error : damaged(this.file, error);
    }
  }
}
