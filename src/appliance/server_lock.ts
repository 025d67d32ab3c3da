/** The lock that keeps a second server off a data directory, and tells commands that one is running. */
import { statSync } from "node:fs";
import { RedoubtError } from "../base/mod.ts";
import { lock } from "../io/mod.ts";
import { pathOf, prepareDataDir, readServerNote } from "../store/mod.ts";

/** Long enough for a command that only asks whether a server runs, and for a server that was just killed. */
const PATIENCE_MS = 1000;

export class ServerLock {
  #held: Disposable | undefined;
  #inode: number | undefined;

  constructor(private readonly dataDir: string) {}

  /** Takes the lock, or takes it again if its file was removed or replaced. Throws if another server has it. */
  async ensure(): Promise<void> {
    const { dataDir } = this, file = pathOf(dataDir, "serverLock");
    if (this.#held && statSync(file, { throwIfNoEntry: false })?.ino === this.#inode) return;
    this.release();
    await prepareDataDir(dataDir);
    const other = await readServerNote(dataDir);
    this.#held = await lock(file, (waitedMs) => {
      if (waitedMs < PATIENCE_MS) return;
      throw new RedoubtError(
        "already_serving",
        `Another server${typeof other === "object" ? ` (process ${other.pid})` : ""} is already running on the data ` +
          `directory "${dataDir}". Stop it, or give this one a directory of its own.`,
      );
    });
    this.#inode = statSync(file).ino;
  }

  release(): void {
    this.#held?.[Symbol.dispose]();
    this.#held = undefined;
  }
}
