import { Buffer } from "node:buffer";
import { FileWriter } from "../io/mod.ts";
import { readDerived } from "./derived_file.ts";

const ARRAY_TYPES = { Uint8Array, Uint16Array, Uint32Array, Float64Array };
type PackedArray = Uint8Array | Uint16Array | Uint32Array | Float64Array;

/** Stands for a typed array in the file's JSON header. */
interface Placeholder {
  $array: keyof typeof ARRAY_TYPES;
  offset: number;
  length: number;
}

const padded = (size: number): number => Math.ceil(size / 8) * 8;

/**
 * Writes an index: typed arrays, in plain objects at any depth, beside anything small that JSON can hold. Loading it
 * is one read, with no parsing of the arrays. The byte order is this machine's.
 */
export function writePacked<T extends object>(file: string, index: T): void {
  const arrays: PackedArray[] = [];
  let offset = 0;
  const header = Buffer.from(JSON.stringify(mapLeaves(index, (value) => {
    if (!ArrayBuffer.isView(value)) return value;
    const array = value as PackedArray;
    const placeholder: Placeholder = { $array: array[Symbol.toStringTag], offset, length: array.length };
    arrays.push(array);
    offset += padded(array.byteLength);
    return placeholder;
  })));
  using out = new FileWriter(file);
  for (const part of [Uint32Array.of(header.length), header, ...arrays]) {
    out.write(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
    out.write(new Uint8Array(padded(part.byteLength) - part.byteLength));
  }
}

/** Loads and checks a derived file that {@link writePacked} wrote. */
export async function readPacked<T extends object>(file: string): Promise<T> {
  return unpack<T>(await readDerived(file));
}

/** The index in a packed file's bytes. Its arrays are views of one buffer. */
export function unpack<T extends object>(read: Buffer): T {
  const { buffer, byteOffset } = read.byteOffset % 8 === 0 ? read : new Uint8Array(read);
  const headerSize = new Uint32Array(buffer, byteOffset, 1)[0]!;
  const start = byteOffset + 8 + padded(headerSize);
  return mapLeaves(
    JSON.parse(read.toString("utf8", 8, 8 + headerSize)),
    (value) =>
      isPlaceholder(value)
        ? new ARRAY_TYPES[value.$array](buffer as ArrayBuffer, start + value.offset, value.length)
        : value,
  ) as T;
}

function isPlaceholder(value: unknown): value is Placeholder {
  return typeof (value as Partial<Placeholder> | null)?.$array === "string";
}

function mapLeaves(value: unknown, convert: (leaf: unknown) => unknown): unknown {
  const isBranch = typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
  if (!isBranch || isPlaceholder(value)) return convert(value);
  return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, mapLeaves(child, convert)]));
}
