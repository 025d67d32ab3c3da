/** Keeps the site in memory in step with its file, which a server and commands may all write. */
import type { Client, InStatement, ResultSet } from "@libsql/client";
import PQueue from "p-queue";
import { fileVersion, lock } from "../io/mod.ts";
import { createSiteFile, databaseError, openDatabase, siteFiles } from "./database.ts";
import { Edit } from "./edit.ts";
import { loadState, readRevision } from "./load.ts";
import { SiteState } from "./state.ts";

/**
 * The slow part of a write, such as judging. Readers go on meanwhile, so it changes nothing that they see. It gives the
 * function that makes the change, all at once.
 */
export type Prepare<T> = (edit: Edit) => Promise<() => T> | (() => T);

export class Storage {
  #state = new SiteState();
  #client: Client | undefined;
  /** The file as it was when memory last agreed with it. Undefined when memory may differ from it. */
  #version: string | undefined;
  readonly #writes = new PQueue({ concurrency: 1 });
  readonly #fileUse = new PQueue({ concurrency: 1 });

  constructor(readonly dataDir: string, private readonly now: () => number) {}

  /** What is on disk. A caller that awaits may find it changed afterwards. */
  read(): Promise<SiteState> {
    return this.#useFile(() => this.#follow());
  }

  /** For what is not kept in memory. With no file yet, there are no results. */
  query(statements: InStatement[], mode: "read" | "write" = "read"): Promise<ResultSet[]> {
    return this.#useFile(async () => {
      await this.#follow();
      return await this.#client?.batch(statements, mode) ?? [];
    });
  }

  /** Returns once the change is on disk. If it fails, nothing has changed. */
  write<T>(prepare: Prepare<T>): Promise<T> {
    return this.#writes.add(async () => {
      using _held = await this.#lock();
      const state = await this.#useFile(() => this.#follow({ isWriting: true }));
      const edit = new Edit(state, this.now());
      const { lastId } = state;
      let change: () => T;
      try {
        change = await prepare(edit);
      } catch (error) {
        // It may have left details in memory that the file does not have.
        if (state.lastId !== lastId) this.#forget();
        throw error;
      }
      return await this.#useFile(() => this.#commit(edit, change));
    });
  }

  async close(): Promise<void> {
    await this.#writes.onIdle();
    await this.#fileUse.onIdle();
    this.#client?.close();
  }

  async #lock(): Promise<Disposable> {
    const file = siteFiles(this.dataDir).lock;
    try {
      createSiteFile(this.dataDir, file);
      return await lock(file);
    } catch (error) {
      throw databaseError(this.dataDir, error);
    }
  }

  async #commit<T>(edit: Edit, change: () => T): Promise<T> {
    if (await this.#follow() !== edit.state) throw new Error("it was replaced during a write. Try again");
    const result = change();
    const statements = edit.finish();
    if (statements.length === 0) return result;
    this.#client ??= await openDatabase(this.dataDir, { create: true });
    await this.#client!.batch(statements, "write");
    this.#version = await fileVersion(siteFiles(this.dataDir).database);
    return result;
  }

  /** A file's times can miss a write that came in the same instant as the last, so a writer asks the file itself. */
  async #follow({ isWriting = false } = {}): Promise<SiteState> {
    const version = await fileVersion(siteFiles(this.dataDir).database);
    if (version !== this.#version) {
      // It may be another file now, as after a restore.
      this.#client?.close();
      this.#client = undefined;
      this.#client = await openDatabase(this.dataDir, { create: false });
    } else if (!isWriting) return this.#state;
    const revision = this.#client ? await readRevision(this.#client) : "";
    if (revision !== this.#state.revision) this.#state = this.#client ? await loadState(this.#client) : new SiteState();
    this.#version = version;
    return this.#state;
  }

  #useFile<T>(use: () => Promise<T>): Promise<T> {
    return this.#fileUse.add(() =>
      use().catch((error) => {
        this.#forget();
        throw databaseError(this.dataDir, error);
      })
    );
  }

  /** The next use reads the file again. */
  #forget(): void {
    this.#version = undefined;
    this.#state = new SiteState();
  }
}
