import { Buffer } from "node:buffer";
import { FileReader } from "../io/mod.ts";

const READ_AHEAD = 1 << 15;

/** Where a fact's JSON lies: in which of the files that reading wrote, and from and to which byte. */
export type Place = [file: number, start: number, end: number];

export interface FactFile {
  path: string;
  size: number;
}

/** The part of a file that was read last. */
interface Window {
  reader: FileReader;
  bytes: Buffer;
  start: number;
  end: number;
}

/** Reads facts back. They are kept on disk so that a build's memory holds only a few numbers for each. */
export class FactFiles implements Disposable {
  readonly #windows: Window[] = [];

  constructor(readonly files: FactFile[]) {}

  json([file, start, end]: Place): string {
    const { path, size } = this.files[file]!;
    const window = this.#windows[file] ??= {
      reader: new FileReader(path),
      bytes: Buffer.allocUnsafeSlow(READ_AHEAD),
      start: 0,
      end: 0,
    };
    if (end - start > READ_AHEAD) return window.reader.text(start, end);
    if (start < window.start || end > window.end) {
      // Reading ahead pays only while facts are asked for in the order of their file.
      const isNext = start >= window.start && start <= window.end;
      window.start = start;
      window.end = isNext ? Math.min(start + READ_AHEAD, size) : end;
      window.reader.readInto(window.bytes, 0, start, window.end);
    }
    return window.bytes.toString("utf8", start - window.start, end - window.start);
  }

  [Symbol.dispose](): void {
    this.#windows.forEach(({ reader }) => reader.close());
  }
}
