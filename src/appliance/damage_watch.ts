/** Finds damage to the files of the snapshot that is being served: when a read fails, or when a file changes. */
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { onDamage } from "../dataset/mod.ts";
import { fileVersion } from "../io/mod.ts";
import { indexCondition, type Install, payloadIsWhole, readInstall, readState } from "../store/mod.ts";

export class DamageWatch {
  /** Some reads fail, or would, until the indexes are built and loaded again. */
  hasDamagedIndexes = false;
  /** The indexes still give right answers, but could not be built again from the database and its manifest. */
  hasDamagedSource = false;
  readonly stop: () => void;
  #versions = { indexes: "", source: "" };

  private constructor(private readonly dataDir: string, private readonly install: Install) {
    this.stop = onDamage((file) => this.hasDamagedIndexes ||= dirname(file) === install.indexDir);
  }

  /** The files must have been verified just before. */
  static async start(dataDir: string, install: Install): Promise<DamageWatch> {
    const watch = new DamageWatch(dataDir, install);
    watch.#versions = await watch.#readVersions();
    return watch;
  }

  /** Checks the files against their hashes if they have changed since the last look. */
  async look(): Promise<void> {
    const { dataDir, install } = this;
    const versions = await this.#readVersions();
    const hasDamagedIndexes = versions.indexes !== this.#versions.indexes && !this.hasDamagedIndexes &&
      await indexCondition(install) !== "whole";
    const hasDamagedSource = versions.source === this.#versions.source
      ? this.hasDamagedSource
      : !await readInstall(dataDir, install.folder) || !await payloadIsWhole(install);
    this.#versions = versions;
    // An import removes the folder of a snapshot that it replaces, maybe before this server has moved on.
    if ((hasDamagedIndexes || hasDamagedSource) && !await this.#isLive()) return;
    this.hasDamagedIndexes ||= hasDamagedIndexes;
    this.hasDamagedSource = hasDamagedSource;
  }

  async #isLive(): Promise<boolean> {
    const [live] = (await readState(this.dataDir)).kept;
    return live === undefined || live.folder === this.install.folder;
  }

  async #readVersions(): Promise<{ indexes: string; source: string }> {
    const { indexDir } = this.install;
    return { indexes: await folderVersion(indexDir), source: await folderVersion(dirname(indexDir)) };
  }
}

/** A text that changes with any file directly in the folder. */
async function folderVersion(folder: string): Promise<string> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const files = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => join(folder, name));
  return (await Promise.all(files.map(fileVersion))).join();
}
