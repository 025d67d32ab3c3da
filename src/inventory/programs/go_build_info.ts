/** Finds what Go's linker wrote into a program. */
import { Buffer } from "node:buffer";
import { invalid } from "../errors.ts";
import { type ByteSource, startOf } from "../tree/bytes.ts";
import { type Executable, executableOf, numberReader } from "./executable.ts";

export interface BuildInfo {
  /** Such as `go1.22.1`. */
  compiler: string;
  /** What `go version -m` prints, or `""`. */
  modules: string;
}

const MAGIC = Buffer.from("\xff Go buildinf:", "latin1");
/** The list of modules stands between two marks of 16 bytes, of which this is the first. */
const MODULES_MARK = "3077af0c9274080241e1c107e6d618e6";
const HEADER_SIZE = 32;
const [BIG_ENDIAN, INLINE_TEXTS] = [1, 2];
const MAX_INFO_BYTES = 4 << 20;
const MAX_SEARCHED_BYTES = 16 << 20;
const MAX_VARIABLES_BYTES = 2 << 20;

/** Undefined if it is no Go program. */
export function buildInfoOf(file: ByteSource): BuildInfo | undefined {
  const program = executableOf(file);
  const start = program && findHeader(file, program);
  if (start === undefined) return program?.sections.has(".gopclntab") ? fromVariables(file, program) : undefined;
  const header = file.read(start, HEADER_SIZE);
  const [compiler, modules] = header[15]! & INLINE_TEXTS
    ? inlineTexts(file, start + HEADER_SIZE)
    : pointedTexts(file, program!, header);
  return { compiler: compiler!.toString(), modules: modules!.subarray(16, -16).toString() };
}

function findHeader(file: ByteSource, { sections, segments }: Executable): number | undefined {
  if (sections.size > 0) {
    const offset = sections.get(".go.buildinfo")?.offset;
    if (offset !== undefined && !file.read(offset, MAGIC.length).equals(MAGIC)) throw damaged();
    return offset;
  }
  for (const { offset, size } of segments.filter(({ isWritable }) => isWritable).slice(0, 4)) {
    const data = file.read(offset, Math.min(size, MAX_SEARCHED_BYTES));
    for (let at = data.indexOf(MAGIC); at >= 0; at = data.indexOf(MAGIC, at + 1)) {
      if (at % 16 === 0) return offset + at;
    }
  }
  return undefined;
}

/** Two texts, each after its length as a varint. */
function inlineTexts(file: ByteSource, at: number): Buffer[] {
  return [0, 1].map(() => {
    let length = 0;
    for (let scale = 1, byte = 0x80; byte & 0x80 && scale < 2 ** 35; scale *= 128) {
      byte = file.read(at++, 1)[0]!;
      length += (byte & 0x7f) * scale;
    }
    at += length;
    return textAt(file, at - length, length);
  });
}

/** Before Go 1.18 the header points to two string variables, each an address and a length. */
function pointedTexts(file: ByteSource, program: Executable, header: Buffer): Buffer[] {
  const [word, number] = [header[14] === 4 ? 4 : 8, numberReader((header[15]! & BIG_ENDIAN) !== 0)];
  return [16, 16 + word].map((at) => {
    const offset = offsetOf(program, number(header, at, word));
    // An empty one may lie in memory that the file does not hold.
    const variable = offset === undefined ? Buffer.alloc(16) : file.read(offset, 2 * word);
    const length = number(variable, word, word);
    return length === 0 ? Buffer.alloc(0) : textAt(file, offsetOf(program, number(variable, 0, word)) ?? -1, length);
  });
}

/** Before Go 1.13, and where the header was removed, those variables are found among the others by their content. */
function fromVariables(file: ByteSource, program: Executable): BuildInfo {
  const elf = startOf(file, 6);
  const [word, number] = [elf[4] === 2 ? 8 : 4, numberReader(elf[5] === 2)];
  const { offset = 0, size = 0 } = program.sections.get(".data") ?? {};
  const data = file.read(offset, Math.min(size, MAX_VARIABLES_BYTES));
  const compilers = new Set<string>();
  let modules: Buffer | undefined;
  for (let at = 0; at + 2 * word <= data.length; at += word) {
    const length = number(data, at + word, word);
    const start = length >= 5 && length <= MAX_INFO_BYTES ? offsetOf(program, number(data, at, word)) : undefined;
    if (start === undefined || start + length > file.size) continue;
    const head = file.read(start, Math.min(length, 32));
    if (/^go1\.\d+[\w.]*(?:$| X:)/.test(head.toString())) compilers.add(head.toString());
    else if (length > 32 && head.toString("hex").startsWith(MODULES_MARK)) modules ??= textAt(file, start, length);
  }
  if (compilers.size !== 1) throw invalid("It is a Go program that states neither its modules nor its compiler.");
  return {
    compiler: [...compilers][0]!,
    modules: modules?.subarray(16, -16).toString() ?? "",
  };
}

function offsetOf({ segments }: Executable, address: number): number | undefined {
  const segment = segments.slice(0, 16).find((each) => address >= each.address && address < each.address + each.size);
  return segment && segment.offset + address - segment.address;
}

function textAt(file: ByteSource, start: number, length: number): Buffer {
  if (length > MAX_INFO_BYTES) throw damaged();
  return file.read(start, length);
}

function damaged(): Error {
  return invalid("It is a Go program whose build information is damaged.");
}
