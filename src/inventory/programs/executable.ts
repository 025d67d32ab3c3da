/** Where an ELF, PE or Mach-O program keeps its data. */
import type { Buffer } from "node:buffer";
import { type ByteSource, startOf, zeroEndedText } from "../tree/bytes.ts";

/** A part of the file, and where it lies in memory. */
export interface Region {
  address: number;
  offset: number;
  size: number;
}

export interface Executable {
  segments: (Region & { isWritable: boolean })[];
  /** Those with content, by name. Only ELF's are read, and a stripped program may have none. */
  sections: Map<string, Region>;
}

const ELF = "\x7fELF";
const MACH_O_64 = "\xcf\xfa\xed\xfe";
const [LOADED_SEGMENT, EMPTY_SECTION, SEGMENT_COMMAND] = [1, 8, 0x19];
const MAX_TABLE_BYTES = 1 << 20;

export function isExecutable(start: Buffer): boolean {
  const magic = start.toString("latin1", 0, 4);
  return magic === ELF || magic === MACH_O_64 || (magic.startsWith("MZ") && start.subarray(0, 64).includes(0));
}

export function executableOf(file: ByteSource): Executable | undefined {
  const start = startOf(file, 64);
  if (start.length < 64 || !isExecutable(start)) return undefined;
  const magic = start.toString("latin1", 0, 4);
  return magic === ELF ? readElf(file, start) : magic === MACH_O_64 ? readMachO(file, start) : readPe(file, start);
}

/** Reads unsigned numbers of 2, 4 or 8 bytes. */
export function numberReader(isBigEndian: boolean): (bytes: Buffer, at: number, size: number) => number {
  return (bytes, at, size) => {
    if (size === 8) return Number(isBigEndian ? bytes.readBigUInt64BE(at) : bytes.readBigUInt64LE(at));
    return isBigEndian ? bytes.readUIntBE(at, size) : bytes.readUIntLE(at, size);
  };
}

function table(file: ByteSource, start: number, rowSize: number, count: number): Buffer[] {
  const bytes = count > 0 ? file.read(start, rowSize * count) : undefined;
  return Array.from({ length: count }, (_, index) => bytes!.subarray(index * rowSize, (index + 1) * rowSize));
}

function readElf(file: ByteSource, header: Buffer): Executable {
  const [word, number] = [header[4] === 2 ? 8 : 4, numberReader(header[5] === 2)];
  const half = (index: number): number => number(header, 30 + 3 * word + 2 * index, 2);
  const segments = table(file, number(header, 24 + word, word), half(0), half(1))
    .filter((row) => number(row, 0, 4) === LOADED_SEGMENT)
    .map((row) => ({
      offset: number(row, word, word),
      address: number(row, 2 * word, word),
      size: number(row, 4 * word, word),
      isWritable: (number(row, word === 8 ? 4 : 24, 4) & 2) !== 0,
    }));
  const rows = table(file, number(header, 24 + 2 * word, word), half(2), half(3));
  const regionOf = (row: Buffer): Region => ({
    address: number(row, 8 + word, word),
    offset: number(row, 8 + 2 * word, word),
    size: number(row, 8 + 3 * word, word),
  });
  const sections = new Map<string, Region>();
  if (!rows[half(4)]) return { segments, sections };
  const { offset, size } = regionOf(rows[half(4)]!);
  const names = file.read(offset, Math.min(size, MAX_TABLE_BYTES));
  for (const row of rows.filter((each) => number(each, 4, 4) !== EMPTY_SECTION)) {
    sections.set(zeroEndedText(names, number(row, 0, 4), number(row, 0, 4) + 64), regionOf(row));
  }
  return { segments, sections };
}

function readPe(file: ByteSource, stub: Buffer): Executable | undefined {
  const start = stub.readUInt32LE(60);
  const header = start + 56 <= file.size ? file.read(start, 56) : undefined;
  // A DOS program has only the stub.
  if (header?.toString("latin1", 0, 4) !== "PE\0\0") return undefined;
  const base = header.readUInt16LE(24) === 0x20b ? Number(header.readBigUInt64LE(48)) : header.readUInt32LE(52);
  const segments = table(file, start + 24 + header.readUInt16LE(20), 40, header.readUInt16LE(6)).map((row) => ({
    address: base + row.readUInt32LE(12),
    size: row.readUInt32LE(16),
    offset: row.readUInt32LE(20),
    isWritable: row.readInt32LE(36) < 0,
  }));
  return { segments, sections: new Map() };
}

function readMachO(file: ByteSource, header: Buffer): Executable {
  const commands = file.read(32, Math.min(header.readUInt32LE(20), MAX_TABLE_BYTES));
  const [number, segments] = [numberReader(false), [] as Executable["segments"]];
  for (let at = 0; at < commands.length; at += Math.max(8, number(commands, at + 4, 4))) {
    if (number(commands, at, 4) !== SEGMENT_COMMAND) continue;
    const [address, offset, size] = [24, 40, 48].map((field) => number(commands, at + field, 8));
    segments.push({ address: address!, offset: offset!, size: size!, isWritable: (commands[at + 60]! & 2) !== 0 });
  }
  return { segments, sections: new Map() };
}
