/** A read-only map from text to text that stays on disk. Memory holds 16 bytes for each entry. */
import { FileWriter } from "../../io/mod.ts";
import { DerivedFile } from "../derived_file.ts";
import { readPacked, writePacked } from "../packed.ts";
import { countLeading } from "../search.ts";

/** The entries in the order of their keys' hashes. Each is `key TAB value` in the data file. */
interface Directory {
  hashes: Uint32Array;
  starts: Float64Array;
  sizes: Uint32Array;
}

/** FNV-1a. Keys with one hash are told apart by reading them. */
function hashOf(key: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

export class DictionaryWriter implements Disposable {
  readonly #data: FileWriter;
  readonly #hashes: number[] = [];
  readonly #starts: number[] = [];

  constructor(readonly path: string) {
    this.#data = new FileWriter(`${path}.data`);
  }

  /** Starts an entry, whose value goes on with each {@link append}. A key is used once and holds no tab. */
  add(key: string, value: string): void {
    this.#hashes.push(hashOf(key));
    this.#starts.push(this.#data.size);
    this.#data.write(`${key}\t${value}`);
  }

  append(more: string): void {
    this.#data.write(more);
  }

  finish(): void {
    const [hashes, starts] = [this.#hashes, [...this.#starts, this.#data.size]];
    const order = Uint32Array.from(hashes.keys()).sort((a, b) => hashes[a]! - hashes[b]! || a - b);
    writePacked<Directory>(`${this.path}.index`, {
      hashes: order.map((entry) => hashes[entry]!),
      starts: Float64Array.from(order, (entry) => starts[entry]!),
      sizes: order.map((entry) => starts[entry + 1]! - starts[entry]!),
    });
  }

  [Symbol.dispose](): void {
    this.#data[Symbol.dispose]();
  }
}

export class Dictionary {
  private constructor(private readonly directory: Directory, private readonly data: DerivedFile) {}

  static async open(path: string): Promise<Dictionary> {
    return new Dictionary(await readPacked<Directory>(`${path}.index`), new DerivedFile(`${path}.data`));
  }

  get(key: string): string | undefined {
    const { hashes, starts, sizes } = this.directory;
    const hash = hashOf(key);
    for (let at = countLeading(hashes.length, (position) => hashes[position]! < hash); hashes[at] === hash; at++) {
      const entry = this.data.text(starts[at]!, starts[at]! + sizes[at]!);
      if (entry.startsWith(`${key}\t`)) return entry.slice(key.length + 1);
    }
    return undefined;
  }

  close(): void {
    this.data.close();
  }
}
