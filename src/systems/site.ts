/** The entry point to a site's systems, findings, decisions and events, for the server and for commands. */
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS, messageOf, paced, RedoubtError } from "../base/mod.ts";
import {
  type Decision,
  type DecisionRequest,
  type DecisionRow,
  folded,
  type SystemDetail,
  type VexReport,
} from "../model/mod.ts";
import { VERSION } from "../platform/mod.ts";
import { audit, readState } from "../store/mod.ts";
import { importVex, type VexDocument } from "../triage/mod.ts";
import { tallyOf } from "./counts.ts";
import {
  endLapsed,
  knowledgeOf,
  lapsing,
  newDecisions,
  outdatedOn,
  requireDecision,
  requireRoomFor,
  withCoverage,
} from "./decisions.ts";
import type { Edit } from "./edit.ts";
import { EventLog } from "./events.ts";
import { packComponents, readPackages, withPackagesOfUnreadFiles } from "./inventories.ts";
import { newJudging, PackageJudge, type Snapshot } from "./judge_package.ts";
import { SiteReader } from "./reader.ts";
import { requireSystem } from "./select.ts";
import { isoOf, type SiteState, type System } from "./state.ts";
import { Storage } from "./storage.ts";
import { judgingAll } from "./swap.ts";
import { systemDetail } from "./system_rows.ts";
import { withTrend } from "./trend.ts";
import { MAX_SYSTEMS, partOf, preparePart, requirePart, setParts, type Upload } from "./upload.ts";
import { holdingsOf } from "./vex.ts";

export const DEFAULT_STALE_AFTER_MS = 30 * DAY_MS;

/** How long an upload waits for a server to load a snapshot that a command has already judged with. */
const SWAP_PATIENCE = { tries: 100, pauseMs: 100 };

export interface SiteOptions {
  /** The snapshot to judge with, held open until it is disposed of. Undefined if none is live. */
  snapshot(): Promise<(Snapshot & Disposable) | undefined>;
  /** Told of a write that was kept and could not be audited. */
  onWarning(message: string): void;
  staleAfterMs?: number;
  now?: () => number;
}

/** Who makes a change, for the audit log: a key, or the user of a command. */
export interface Actor {
  name: string;
  keyId?: string;
}

type UploadOptions = { actor: Actor; onlyPart?: boolean };

/** Each write waits for the disk, and readers wait while its changes are made. */
const UPLOADS_A_WRITE = 100;

export class Site {
  readonly events: EventLog;
  readonly #storage: Storage;
  readonly #now: () => number;

  constructor(readonly dataDir: string, private readonly options: SiteOptions) {
    this.#now = options.now ?? Date.now;
    this.#storage = new Storage(dataDir, this.#now);
    this.events = new EventLog(this.#storage);
  }

  /** The site as the last judging left it. Use it before the next await, since it may change then. */
  async read(): Promise<SiteReader> {
    let state = await this.#storage.read();
    if (lapsing(state, this.#now(), () => ({})).length > 0) {
      await this.#storage.write((edit) => () => this.#lapse(edit));
      state = await this.#storage.read();
    }
    return new SiteReader(this.#storage, { state, staleBefore: this.#staleBefore() });
  }

  /** Judges again if the snapshot or the program has changed, and tells of systems that have gone silent. */
  async catchUp(): Promise<void> {
    const { state } = (await this.read()).view;
    if (!state.judging) return;
    using snapshot = await this.options.snapshot();
    if (snapshot && await this.#standing(state, snapshot) === "due") await this.#judgeAgain();
    const isNewlyStale = (system: System): boolean => !system.isToldStale && system.updatedAt < this.#staleBefore();
    if (![...state.systems.values()].some(isNewlyStale)) return;
    await this.#storage.write((edit) => () => {
      for (const system of [...edit.state.systems.values()].filter(isNewlyStale)) {
        edit.saveSystem(Object.assign(system, { isToldStale: true }));
        edit.events.push({ type: "system.stale", system: system.name, updated_at: isoOf(system.updatedAt) });
      }
    });
  }

  /**
   * Replaces one part of a system, and returns once it is judged and on disk. With `onlyPart`, the answer tells nothing
   * of the system's other parts. `formerKeyId` is the key that no longer needs a slot for it.
   */
  async upload(upload: Omit<Upload, "keyId">, options: UploadOptions): Promise<Uploaded> {
    return (await this.uploadFirst([upload], options))[0]!;
  }

  /** Keeps the first of these uploads, each of another system, and as many of the next as can share its write. */
  async uploadFirst(uploads: Omit<Upload, "keyId">[], { actor, onlyPart = false }: UploadOptions): Promise<Uploaded[]> {
    if (uploads.some(({ inventory }) => inventory.packages.length === 0)) {
      throw new RedoubtError("invalid_inventory", "The inventory lists no components, so nothing was changed.");
    }
    for (let tries = 0; tries < SWAP_PATIENCE.tries; tries++) {
      const result = await this.#storage.write<Uploaded[] | Standing>(async (edit) => {
        using snapshot = await this.options.snapshot();
        if (!snapshot) throw noSnapshot();
        const standing = await this.#standing(edit.state, snapshot);
        if (standing !== "current") return () => standing;
        const changes: (() => Uploaded)[] = [];
        for (const upload of uploads.slice(0, UPLOADS_A_WRITE)) {
          const prepared = await this.#prepareUpload(edit, snapshot, { ...upload, keyId: actor.keyId, onlyPart });
          changes.push(prepared.change);
          // A later upload in this write would not see this one's new packages, and would create them again.
          if (prepared.bringsPackages || edit.state.systems.size + changes.length >= MAX_SYSTEMS) break;
        }
        return () => changes.map((change) => change());
      });
      if (typeof result !== "string") {
        const kept = result.map(({ system }, at) => ({
          system: system.name,
          part: uploads[at]!.part,
          components: uploads[at]!.inventory.packages.length,
        }));
        await this.#audit("system_uploaded", actor, kept.length === 1 ? kept[0]! : { systems: kept });
        return result;
      }
      await (result === "due" ? this.#judgeAgain() : sleep(SWAP_PATIENCE.pauseMs));
    }
    throw new RedoubtError("systems_unavailable", "The live snapshot is not loaded yet. Try again shortly.");
  }

  /** Removes one part, or the whole system. `formerKeyId` is the key that gets its slot back. */
  async remove(name: string, { part, actor }: { part?: string; actor: Actor }): Promise<{ formerKeyId?: string }> {
    const result = await this.#storage.write((edit) => {
      const system = requireSystem(edit.state, name);
      const gone = part === undefined ? undefined : requirePart(system, part);
      const parts = gone ? system.parts.filter((each) => each !== gone) : [];
      return () =>
        withTrend(edit, [system], () => {
          const difference = setParts(edit, system, parts);
          if (parts.length === 0) edit.removeSystem(system);
          else edit.removePart(system, gone!);
          if (parts.length > 0 && difference.closed > 0) {
            edit.events.push({ type: "system.changed", system: system.name, ...difference });
          }
          return { formerKeyId: parts.length === 0 ? system.keyId : undefined };
        });
    });
    await this.#audit("system_removed", actor, { system: name, part });
    return result;
  }

  /** Makes all of these decisions, or none. */
  async decide(requests: DecisionRequest[], actor: Actor): Promise<DecisionRow[]> {
    const rows = await this.#storage.write(async (edit) => {
      using snapshot = await this.options.snapshot();
      const known = knowledgeOf(edit.state, snapshot?.dataset);
      const decisions = newDecisions(edit, requests, { by: actor.name, known });
      return () => {
        this.#changeDecisions(edit, decisions);
        return decisions.map(withCoverage(edit.state));
      };
    });
    const made = rows.map(({ findings: _findings, when_made: _known, created_at: _at, created_by: _by, ...rest }) =>
      rest
    );
    if (made.length > 0) await this.#audit("decision_made", actor, made.length === 1 ? made[0]! : { decisions: made });
    return rows;
  }

  /** Makes all of a document's decisions, or none. `system` says which system it is about. */
  async importVex(document: VexDocument, { system, actor }: { system?: string; actor: Actor }): Promise<VexReport> {
    const report = await this.#storage.write(async (edit) => {
      const { state, at: now } = edit;
      using snapshot = await this.options.snapshot();
      const holdings = holdingsOf(this.#storage, state, system);
      const { changed, report } = await importVex(document, {
        ...{ holdings, system: system && holdings.systems[0]!.name, now, by: actor.name },
        ...{ decisions: state.decisions.values(), nextId: state.decisions.size + 1 },
        known: knowledgeOf(state, snapshot?.dataset),
      });
      requireRoomFor(state, changed.filter(({ decision_id }) => decision_id > state.decisions.size).length);
      return () => {
        if (changed.length > 0) this.#changeDecisions(edit, changed);
        const covered = withCoverage(state);
        return report((decision) => covered(decision).findings);
      };
    });
    const { format, made, ended, statements } = report;
    const decision_ids = statements.flatMap(({ result, decision_ids }) => result === "made" ? decision_ids : []);
    await this.#audit("vex_imported", actor, { format, system, made, ended, decision_ids });
    return report;
  }

  async endDecision(id: number, actor: Actor): Promise<void> {
    await this.#storage.write((edit) => {
      const end = { ended_at: isoOf(edit.at), ended_by: actor.name, ended_because: "removed" } as const;
      const decision: Decision = { ...requireDecision(edit.state, id), ...end };
      return () => this.#changeDecisions(edit, [decision]);
    });
    await this.#audit("decision_removed", actor, { decision_id: id });
  }

  close(): Promise<void> {
    return this.#storage.close();
  }

  async #prepareUpload(
    edit: Edit,
    snapshot: Snapshot,
    upload: Upload & { onlyPart: boolean },
  ): Promise<{ change(): Uploaded; bringsPackages: boolean }> {
    const { state, at } = edit;
    const known = state.system(upload.name);
    const old = partOf(known, upload.part);
    const inventory = old && upload.inventory.unread.length > 0
      ? withPackagesOfUnreadFiles(upload.inventory, await readPackages(this.#storage, known!, old))
      : upload.inventory;
    const judge = new PackageJudge(edit, snapshot, state.judging ?? newJudging(edit, snapshot));
    const { part, judged } = await paced(preparePart(edit, judge, { ...upload, inventory }));
    const components = packComponents(inventory);
    const system: System = known ?? {
      ...{ id: edit.newId(), name: upload.name, tags: [], keyId: undefined, isToldStale: false },
      ...{ createdAt: at, updatedAt: at, parts: [], packages: [], changes: [] },
    };
    const formerKeyId = upload.keyId && upload.keyId !== system.keyId ? system.keyId : undefined;
    const tags = upload.tags ? [...new Map(upload.tags.map((tag) => [folded(tag), tag])).values()] : system.tags;
    const change = (): Uploaded => {
      if (!state.judging) edit.saveJudging(judge.judging);
      judge.apply(judged);
      const difference = withTrend(edit, [system], () => {
        edit.saveSystem(
          Object.assign(system, { tags, keyId: upload.keyId ?? system.keyId, updatedAt: at, isToldStale: false }),
        );
        edit.savePart(system, part, components);
        return setParts(
          edit,
          system,
          old ? system.parts.map((each) => each === old ? part : each) : [...system.parts, part],
        );
      });
      this.#lapse(edit, outdatedOn(edit, system));
      if (!known) {
        const { findings, unchecked } = tallyOf(state, system);
        edit.events.push({
          type: "system.added",
          system: system.name,
          components: part.packages.length,
          unchecked,
          findings,
        });
      } else if (difference.opened + difference.closed > 0) {
        edit.events.push({ type: "system.changed", system: system.name, ...difference });
      }
      const view = { state, staleBefore: this.#staleBefore() };
      return { system: systemDetail(view, system, upload.onlyPart ? [part] : undefined), formerKeyId };
    };
    return { change, bringsPackages: judged.length > 0 };
  }

  #judgeAgain(): Promise<void> {
    return this.#storage.write(async (edit) => {
      // Another process may have judged while this one waited for the lock.
      using snapshot = await this.options.snapshot();
      if (!snapshot || await this.#standing(edit.state, snapshot) !== "due") return () => {};
      const apply = await paced(judgingAll(edit, snapshot));
      return () => {
        withTrend(edit, edit.state.systems.values(), apply);
        this.#lapse(edit);
      };
    });
  }

  /** A snapshot is `behind` when the site has been judged with one that replaced it. */
  async #standing({ judging }: SiteState, snapshot: Snapshot): Promise<Standing> {
    if (!judging || judging.snapshot === snapshot.id) {
      return !judging || judging.program === VERSION ? "current" : "due";
    }
    const [live] = (await readState(this.dataDir)).kept;
    return live && judging.release === `${live.sequence} ${live.content_digest}` ? "behind" : "due";
  }

  #lapse(edit: Edit, outdated: Decision[] = []): void {
    const lapsed = [...outdated, ...lapsing(edit.state, edit.at, knowledgeOf(edit.state, undefined))];
    if (lapsed.length > 0) withTrend(edit, edit.state.systems.values(), () => endLapsed(edit, lapsed));
  }

  #changeDecisions(edit: Edit, decisions: Decision[]): void {
    withTrend(edit, edit.state.systems.values(), () => decisions.forEach((decision) => edit.saveDecision(decision)));
  }

  #staleBefore(): number {
    return this.#now() - (this.options.staleAfterMs ?? DEFAULT_STALE_AFTER_MS);
  }

  /** The change is on disk by now, so a failure here must not make its sender think that it is not. */
  #audit(event: string, { name, keyId }: Actor, details: Record<string, unknown>): Promise<void> {
    return audit(this.dataDir, event, { ...details, by: name, key_id: keyId })
      .catch((error) => this.options.onWarning(messageOf(error)));
  }
}

type Standing = "current" | "due" | "behind";
type Uploaded = { system: SystemDetail; formerKeyId?: string };

function noSnapshot(): RedoubtError {
  return new RedoubtError("no_snapshot", 'No snapshot is live to judge it with. Run "redoubt snapshot import" first.');
}
