import { existsSync } from "node:fs";
import { join } from "node:path";
import { paced } from "../../base/mod.ts";
import { DerivedFile } from "../derived_file.ts";
import { readPacked } from "../packed.ts";
import { INDEX_FILE, type IpLayout, ROWS_FILE } from "./layout.ts";
import { createView, type IpView } from "./view.ts";

export { deriveIps } from "./derive.ts";
export { isPrivate } from "./never_block.ts";
export type { IpView } from "./view.ts";

/** A snapshot's addresses. Only a few numbers for each are in memory; the records stay on disk. */
export class IpIndex {
  readonly #layout: IpLayout;
  readonly #file: DerivedFile;

  private constructor(layout: IpLayout, file: DerivedFile) {
    this.#layout = layout;
    this.#file = file;
  }

  /** Undefined if the snapshot holds no address. */
  static async open(dir: string): Promise<IpIndex | undefined> {
    const [index, rows] = [join(dir, INDEX_FILE), join(dir, ROWS_FILE)];
    if (!existsSync(index) && !existsSync(rows)) return undefined;
    return new IpIndex(await readPacked<IpLayout>(index), new DerivedFile(rows));
  }

  /** `allowList` holds addresses and CIDR ranges. Never blocks the event loop for more than a few milliseconds. */
  view(allowList: string[]): Promise<IpView> {
    return paced(createView(this.#layout, this.#file, allowList));
  }

  close(): void {
    this.#file.close();
  }
}
