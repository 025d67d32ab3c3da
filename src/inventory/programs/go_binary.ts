/** The modules of a Go program, from the build information that its linker wrote. */
import { Buffer } from "node:buffer";
import type { Component } from "../../model/mod.ts";
import { purlComponent } from "../components.ts";
import { invalid } from "../errors.ts";
import type { Extractor } from "../extractor.ts";
import type { ByteSource } from "../tree/bytes.ts";
import { type Executable, executableOf, isExecutable, numberReader } from "./executable.ts";

const MAGIC = Buffer.from("\xff Go buildinf:", "latin1");
const HEADER_SIZE = 32;
const [BIG_ENDIAN, INLINE_TEXTS] = [1, 2];
const MAX_INFO_BYTES = 4 << 20;
const MAX_SEARCHED_BYTES = 16 << 20;
/** No Go program is smaller, which spares a read of every script. */
const MIN_SIZE = 200_000;

export const goBinary: Extractor = {
  // Unpacking a ZIP, or copying from Windows, loses the permission to execute.
  wants: (file) => (/^[^.]+$|\.(?:exe|bin)$/i.test(file.name) || file.isExecutable) && file.size >= MIN_SIZE,
  recognises: isExecutable,
  extract(file) {
    const program = executableOf(file);
    const info = program && buildInfoOf(file, program);
    if (!info) return { components: [] };
    const [compiler, modules] = info.map((text, index) => (index === 0 ? text : text.subarray(16, -16)).toString());
    const version = /go(\d[\w.]*)/.exec(compiler!)?.[1];
    return { components: [purlComponent("golang", "stdlib", version ?? ""), ...modulesOf(modules!)] };
  },
};

/** The compiler's version, and the list of modules between two marks of 16 bytes. */
function buildInfoOf(file: ByteSource, program: Executable): Buffer[] | undefined {
  const start = findHeader(file, program);
  if (start === undefined) {
    if (!program.sections.has(".gopclntab")) return undefined;
    throw invalid("It is a Go program that does not list its modules, as is usual before Go 1.13.");
  }
  const header = file.read(start, HEADER_SIZE);
  const [word, flags] = [header[14] === 4 ? 4 : 8, header[15]!];
  const text = (at: number, length: number): Buffer => {
    if (!(length <= MAX_INFO_BYTES)) throw damaged();
    return file.read(at, length);
  };
  if (flags & INLINE_TEXTS) {
    let at = start + HEADER_SIZE;
    return [0, 1].map(() => {
      let length = 0;
      for (let scale = 1, byte = 0x80; byte & 0x80 && scale < 2 ** 35; scale *= 128) {
        byte = file.read(at++, 1)[0]!;
        length += (byte & 0x7f) * scale;
      }
      at += length;
      return text(at - length, length);
    });
  }
  // Before Go 1.18 the header holds two pointers, each to a text's address and length.
  const number = numberReader((flags & BIG_ENDIAN) !== 0);
  const offsetOf = (address: number): number | undefined => {
    const segment = program.segments.find((each) => address >= each.address && address < each.address + each.size);
    return segment && segment.offset + address - segment.address;
  };
  return [16, 16 + word].map((at) => {
    const offset = offsetOf(number(header, at, word));
    // An empty text may lie in memory that the file does not hold.
    const pointer = offset === undefined ? Buffer.alloc(16) : file.read(offset, 2 * word);
    const length = number(pointer, word, word);
    return length === 0 ? Buffer.alloc(0) : text(offsetOf(number(pointer, 0, word)) ?? -1, length);
  });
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

/** Lines of `mod`, `dep` or `=>`, with a path and a version. `=>` replaces the line before it. */
function modulesOf(text: string): Component[] {
  const modules: { path: string; version: string }[] = [];
  for (const [kind, path = "", stated = ""] of text.split("\n").map((line) => line.split("\t"))) {
    const version = /^v\d/.test(stated) ? stated : "";
    if (kind === "dep") modules.push({ path, version });
    else if (kind === "mod") {
      modules.push({ path, version: /^$|^v0\.0\.0-/.test(version) && linkedVersion(text) || version });
    } else if (kind === "=>") {
      const replaced = modules.pop();
      // A folder has no version, and its code need not be that of the version which it replaces.
      modules.push({ path: version ? path : replaced?.path ?? "", version });
    }
  }
  return modules.filter(({ path }) => path !== "" && path !== "command-line-arguments")
    .map(({ path, version }) => purlComponent("golang", path, version));
}

/** A program built from a checkout often has its version only as `-ldflags "-X main.version=1.2.3"`. */
function linkedVersion(text: string): string | undefined {
  const flags = /^build\t-ldflags=.*/m.exec(text)?.[0] ?? "";
  const versions = new Set(
    [...flags.matchAll(/\.(?:git|build|app)?version=v?(\d+\.\d+\.\d+[\w.+-]*)/gi)].map(([, each]) => each),
  );
  return versions.size === 1 ? `v${[...versions][0]}` : undefined;
}

function damaged(): Error {
  return invalid("It is a Go program whose build information is damaged.");
}
