/**
 * Imports from folders that may be read-only, absent, half-written or pulled out at any moment. Nothing is written
 * there.
 */
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { codeOf, type Log, messageOf, RedoubtError } from "../base/mod.ts";
import { fileVersion } from "../io/mod.ts";
import type { Manifest } from "../model/mod.ts";
import { fingerprint, refusalOf } from "../snapshot/mod.ts";
import {
  auditRefusal,
  isSameRelease,
  openTrusted,
  readState,
  readTrustedKeys,
  requireBaseIsLive,
  requireInOrder,
  type State,
} from "../store/mod.ts";
import type { RunningAppliance } from "./running.ts";

/** Hidden files are other programs' unfinished copies and resource forks. FAT may change a name's case. */
const ZIP = /^[^.].*\.zip$/i;
const OURS = /\.(snapshot|delta)\.zip$/i;

/** What a file looks like while it is being copied. It is reported only after this many polls without change. */
const UNFINISHED = ["truncated", "not_a_snapshot", "bad_container", "unreadable"];
const LOOKS_UNTIL_SETTLED = 5;

/** Refusals that only another live snapshot can change. Any other may be the medium's or the disk's, and may pass. */
const RELATIVE = ["shrunk", "old_sequence", "wrong_base"];
const LOOKS_UNTIL_RETRY = 15;

interface Sighting {
  file: string;
  version: string;
  /** How often this version of it has been seen. */
  looks: number;
  manifest?: Manifest;
  /** Why it is not imported, as last reported. */
  refusal?: RedoubtError;
  /** An import failed: it is left alone until that look, or while the state has that revision. */
  resting?: { untilLook: number } | { revision: number };
}

type Offer = Sighting & { manifest: Manifest };

export class Watcher {
  #sightings = new Map<string, Sighting>();
  #trust = "";

  constructor(
    private readonly dataDir: string,
    private readonly folders: string[],
    private readonly to: { appliance: Pick<RunningAppliance, "importFile" | "setWarning">; log: Log },
  ) {}

  /** Imports the newest valid file, and then any deltas that follow on from it. */
  async look(): Promise<void> {
    await this.#survey();
    for (const sighting of this.#sightings.values()) if (!sighting.manifest) await this.#read(sighting);
    const offers = [...this.#sightings.values()].filter((sighting): sighting is Offer => Boolean(sighting.manifest))
      // Of a snapshot and its delta, the snapshot is quicker to install.
      .sort(({ manifest: a }, { manifest: b }) => b.sequence - a.sequence || Number(!!a.base) - Number(!!b.base));
    let state = await readState(this.dataDir);
    for (let next; (next = offers.find((offer) => isDue(offer, state))); state = await readState(this.dataDir)) {
      await this.#import(next, state);
    }
    await this.#reportNewest(offers.filter(({ manifest }) => !wasImported(manifest, state)), state, offers[0]);
    const problems = [...this.#sightings.values()]
      .flatMap(({ refusal, manifest }) => refusal && !isPassed(manifest, state) ? [refusal.message] : []);
    const more = problems.length > 1
      ? ` (${problems.length - 1} more watched files are refused: see the audit log.)`
      : "";
    this.to.appliance.setWarning("watch", problems[0] && problems[0] + more);
  }

  /** Lists the folders. A file that changed or went away is forgotten, and so is every file when the keys change. */
  async #survey(): Promise<void> {
    const trust = (await readTrustedKeys(this.dataDir)).map(fingerprint).join();
    const before = trust === this.#trust ? this.#sightings : new Map<string, Sighting>();
    [this.#sightings, this.#trust] = [new Map(), trust];
    for (const folder of this.folders) {
      for (const name of (await this.#list(folder)).filter((name) => ZIP.test(name)).sort()) {
        const file = join(resolve(folder), name);
        const [known, version] = [before.get(file), await fileVersion(file)];
        const sighting = known?.version === version ? known : { file, version, looks: 0 };
        this.#sightings.set(file, { ...sighting, looks: sighting.looks + 1 });
      }
    }
  }

  async #list(folder: string): Promise<string[]> {
    let problem: string | undefined;
    const names = await readdir(folder).catch((error) => {
      // The folder is absent whenever no stick is mounted.
      if (codeOf(error) !== "ENOENT") problem = `Cannot read the watched folder "${folder}": ${messageOf(error)}`;
      return [];
    });
    this.to.appliance.setWarning(`watch ${folder}`, problem);
    return names;
  }

  /** Reads the signed manifest, which is cheap. A copy can finish with no change of size or time, so it is repeated. */
  async #read(sighting: Sighting): Promise<void> {
    try {
      await using snapshot = await openTrusted(this.dataDir, sighting.file);
      [sighting.manifest, sighting.refusal] = [snapshot.manifest, undefined];
    } catch (error) {
      const refusal = refusalOf(error, "import", sighting.file);
      if (UNFINISHED.includes(refusal.code) && (sighting.looks < LOOKS_UNTIL_SETTLED || !OURS.test(sighting.file))) {
        return;
      }
      await this.#report(sighting, refusal);
    }
  }

  async #import(offer: Offer, { revision }: State): Promise<void> {
    try {
      offer.resting = { untilLook: offer.looks + 1 };
      await this.to.appliance.importFile(offer.file, { via: "watch" });
      offer.refusal = undefined;
      this.to.log("info", "Imported a watched file", { file: offer.file, sequence: offer.manifest.sequence });
    } catch (error) {
      const code = codeOf(error) ?? "failed";
      offer.resting = RELATIVE.includes(code) ? { revision } : { untilLook: 2 * offer.looks + LOOKS_UNTIL_RETRY };
      offer.refusal = new RedoubtError(code, messageOf(error));
      this.to.log("error", messageOf(error), { code });
    }
  }

  /** Older files beside the newest are normal. But whoever brings a stick expects its newest file to be taken. */
  async #reportNewest(untaken: Offer[], state: State, newest: Offer | undefined): Promise<void> {
    for (const offer of untaken) {
      if (offer.manifest.sequence !== newest?.manifest.sequence) continue;
      const objection = objectionTo(offer.manifest, state);
      if (objection) await this.#report(offer, refusalOf(objection, "import", offer.file));
    }
  }

  async #report(sighting: Sighting, refusal: RedoubtError): Promise<void> {
    const isNews = sighting.refusal?.code !== refusal.code;
    sighting.refusal = refusal;
    if (!isNews) return;
    const { file, manifest } = sighting;
    this.to.log("error", refusal.message, { code: refusal.code });
    await auditRefusal(this.dataDir, refusal, { via: "watch", file, sequence: manifest?.sequence ?? null });
  }
}

function wasImported(manifest: Manifest, state: State): boolean {
  return state.seen.some((release) => isSameRelease(manifest, release));
}

/** Whether the appliance has got this far by other means, so that the file's refusal no longer matters. */
function isPassed(manifest: Manifest | undefined, state: State): boolean {
  if (!manifest || manifest.name !== state.name) return false;
  return wasImported(manifest, state) || manifest.sequence < state.highest_sequence;
}

function objectionTo(manifest: Manifest, state: State): unknown {
  try {
    requireInOrder(manifest, state, { via: "watch" });
    requireBaseIsLive(manifest, state);
  } catch (error) {
    return error;
  }
}

function isDue({ manifest, resting, looks }: Offer, state: State): boolean {
  if (resting && ("revision" in resting ? resting.revision === state.revision : looks < resting.untilLook)) {
    return false;
  }
  return !wasImported(manifest, state) && !objectionTo(manifest, state);
}
