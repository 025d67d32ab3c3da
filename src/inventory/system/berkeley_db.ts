/** The values of a Berkeley DB hash file, in which rpm kept its packages before version 4.16. */
import { Buffer } from "node:buffer";
import { invalid } from "../errors.ts";
import type { ByteSource } from "../tree/bytes.ts";

const HASH_MAGIC = 0x061561;
const PAGE_HEADER = 26;
const [UNSORTED_HASH_PAGE, OVERFLOW_PAGE, HASH_PAGE] = [2, 7, 13];
const [ON_PAGE, OFF_PAGE] = [1, 3];

export function isBerkeleyHash(start: Buffer): boolean {
  return start.length >= 16 && [start.readUInt32LE(12), start.readUInt32BE(12)].includes(HASH_MAGIC);
}

export function* berkeleyValues(source: ByteSource): Generator<Buffer> {
  const meta = source.read(0, 72);
  // Numbers have the byte order of the machine that made the file.
  const isLittle = meta.readUInt32LE(12) === HASH_MAGIC;
  const number = (bytes: Buffer, at: number, size: number): number =>
    isLittle ? bytes.readUIntLE(at, size) : bytes.readUIntBE(at, size);
  const [pageSize, lastPage] = [number(meta, 20, 4), number(meta, 32, 4)];
  if (pageSize < 512 || pageSize > 65536) throw damaged(`its pages have ${pageSize} bytes`);
  const used = new Set<number>();

  function overflow(first: number, length: number): Buffer {
    const parts: Buffer[] = [];
    for (let next = first; next !== 0;) {
      const page = source.read(next * pageSize, pageSize);
      if (used.has(next) || page[25] !== OVERFLOW_PAGE) throw damaged(`page ${next} is out of place`);
      used.add(next);
      parts.push(page.subarray(PAGE_HEADER, PAGE_HEADER + number(page, 22, 2)));
      next = number(page, 16, 4);
    }
    const value = Buffer.concat(parts);
    if (value.length !== length) throw damaged(`the value at page ${first} is not whole`);
    return value;
  }

  for (let index = 1; index <= lastPage; index++) {
    const page = source.read(index * pageSize, pageSize);
    if (page[25] !== HASH_PAGE && page[25] !== UNSORTED_HASH_PAGE) continue;
    // Keys and values alternate, from the end of the page down.
    for (let item = 1, end = pageSize; item < number(page, 20, 2); item += 2) {
      const [key, value] = [number(page, PAGE_HEADER + 2 * item - 2, 2), number(page, PAGE_HEADER + 2 * item, 2)];
      if (!(value < key && key < end)) throw damaged(`page ${index} is out of order`);
      end = value;
      if (page[value] === OFF_PAGE) yield overflow(number(page, value + 4, 4), number(page, value + 8, 4));
      else if (page[value] !== ON_PAGE) throw damaged(`page ${index} holds an unknown kind of value`);
      // Key 0 holds the next package's number.
      else if (number(page, key + 1, 4) !== 0) yield page.subarray(value + 1, key);
    }
  }
}

function damaged(fault: string): Error {
  return invalid(`The Berkeley DB database is damaged: ${fault}.`);
}
