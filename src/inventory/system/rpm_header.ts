import type { Buffer } from "node:buffer";
import { invalid } from "../errors.ts";

const TAGS = {
  name: 1000,
  version: 1001,
  release: 1002,
  epoch: 1003,
  vendor: 1011,
  arch: 1022,
  fileDigests: 1035,
  sourceRpm: 1044,
  dirIndexes: 1116,
  baseNames: 1117,
  dirNames: 1118,
  digestAlgo: 5011,
  modularityLabel: 5096,
};
type Tag = keyof typeof TAGS;

const ENTRY_SIZE = 16;

/** A package's header: two counts, an index of tag, type, offset and count, and then the values. */
export class RpmHeader {
  readonly #index: Buffer;
  readonly #values: Buffer;

  constructor(blob: Buffer) {
    const start = blob.length < 8 ? Infinity : 8 + blob.readUInt32BE(0) * ENTRY_SIZE;
    if (start > blob.length || start + blob.readUInt32BE(4) > blob.length) throw damaged();
    this.#index = blob.subarray(8, start);
    this.#values = blob.subarray(start, start + blob.readUInt32BE(4));
  }

  /** `""` if the package lacks the tag. */
  text(tag: Tag): string {
    return this.texts(tag)[0] ?? "";
  }

  texts(tag: Tag): string[] {
    const { offset, count } = this.#find(tag);
    let start = offset;
    return Array.from({ length: count }, () => {
      const end = this.#values.indexOf(0, start);
      if (end < 0) throw damaged();
      const text = this.#values.toString("utf8", start, end);
      start = end + 1;
      return text;
    });
  }

  numbers(tag: Tag): number[] {
    const { offset, count } = this.#find(tag);
    if (offset + 4 * count > this.#values.length) throw damaged();
    return Array.from({ length: count }, (_, index) => this.#values.readUInt32BE(offset + 4 * index));
  }

  #find(tag: Tag): { offset: number; count: number } {
    for (let at = 0; at < this.#index.length; at += ENTRY_SIZE) {
      if (this.#index.readUInt32BE(at) !== TAGS[tag]) continue;
      const [offset, count] = [this.#index.readUInt32BE(at + 8), this.#index.readUInt32BE(at + 12)];
      if (offset + count > this.#values.length) throw damaged();
      return { offset, count };
    }
    return { offset: 0, count: 0 };
  }
}

function damaged(): Error {
  return invalid("The rpm database is damaged: a package's header points past its own end.");
}
