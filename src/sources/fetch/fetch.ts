import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, RedoubtError } from "../../base/mod.ts";
import { NetworkError, tryLock } from "../../io/mod.ts";
import type { Fetched } from "../../model/mod.ts";
import { type CatalogueFile, type CatalogueSource, isEnabled, wantedNames } from "./catalogue.ts";
import { fetchFile, type FetchOptions, PARTIAL_DIR } from "./fetch_file.ts";
import { readRecord, writeRecord } from "./folder.ts";
import { nameOf, seriesOf, urlOf } from "./series.ts";

export interface SourceOutcome {
  id: string;
  outcome: "updated" | "unchanged" | "failed";
  /** How many of its files the folder holds now. */
  files: number;
  downloaded_bytes: number;
  /** When the publisher last confirmed the oldest of those files; empty if there is none. */
  fetched_at: string;
  failures: { file: string; kept_old_copy: boolean; message: string }[];
}

export interface FetchReport {
  sources: SourceOutcome[];
  /** Sources that the folder holds from an earlier fetch, and that were not asked for this time. */
  not_refreshed: string[];
}

/** An open range ends here even if a server answers for every number. */
const MOST_BEYOND_RANGE = 100;
/** Object stores answer 403 for a file that is not there. */
const ABSENT = [403, 404, 410];
/** After this many outages in a row, the rest of a source's files are not tried. */
const MOST_OUTAGES = 2;

/** Brings each enabled source up to date, one file at a time. A source's failure is reported, and stops no other. */
export async function fetchSources(catalogue: CatalogueSource[], options: FetchOptions): Promise<FetchReport> {
  const { out } = options;
  await mkdir(out, { recursive: true }).catch((cause) => {
    throw new RedoubtError("not_writable", `Cannot write in "${out}": ${messageOf(cause)}`, { cause });
  });
  using lock = tryLock(join(out, ".lock"));
  if (!lock) throw new RedoubtError("busy", `Another fetch is filling "${out}". Wait for it to end.`);
  const sources = catalogue.filter(isEnabled);
  const isLeftOut = (path: string): boolean => !sources.some(({ id }) => path.startsWith(`${id}/`));

  // Written first, so that the build can tell what an interrupted fetch did not get.
  const record = await readRecord(out);
  const holdsPartOf = (path: string): boolean => heldBy(path.split("/")[0]!, record).length > 0;
  record.missing = [
    ...record.missing.filter((path) => isLeftOut(path) && holdsPartOf(path)),
    ...sources.flatMap(({ id, files }) => wantedNames(files).map((name) => `${id}/${name}`)),
  ];
  await writeRecord(out, record);

  const outcomes: SourceOutcome[] = [];
  for (const source of sources) outcomes.push(await new SourceFetch(source, record, options).run());
  const leftOut = Object.keys(record.files).filter(isLeftOut).map((path) => record.files[path]!.source);
  return { sources: outcomes, not_refreshed: [...new Set(leftOut)] };
}

function heldBy(id: string, record: Fetched): string[] {
  return Object.keys(record.files).filter((path) => path.startsWith(`${id}/`));
}

/** One source's turn. */
class SourceFetch {
  readonly #failures: SourceOutcome["failures"] = [];
  readonly #current = new Set<string>();
  #bytes = 0;
  #isUpdated = false;
  #outages = 0;

  constructor(readonly source: CatalogueSource, readonly record: Fetched, readonly options: FetchOptions) {}

  async run(): Promise<SourceOutcome> {
    const { source: { id, files }, record } = this;
    for (const file of files) await this.#fetchSeries(file);
    if (this.#failures.length === 0) await this.#removeObsolete();
    const dates = heldBy(id, record).map((path) => record.files[path]!.fetched_at).sort();
    return {
      id,
      outcome: this.#failures.length > 0 ? "failed" : this.#isUpdated ? "updated" : "unchanged",
      files: dates.length,
      downloaded_bytes: this.#bytes,
      fetched_at: dates[0] ?? "",
      failures: this.#failures,
    };
  }

  async #fetchSeries(file: CatalogueFile): Promise<void> {
    const series = seriesOf(file.url);
    if (!series) return void await this.#fetch(file, {});
    for (let number = series.first; number <= series.last; number++) await this.#fetch(file, { number });
    for (let number = series.last + 1; series.isOpen && number <= series.last + MOST_BEYOND_RANGE; number++) {
      if (!await this.#fetch(file, { number, isGuess: true })) return;
    }
  }

  /** Returns whether the folder holds the file afterwards. */
  async #fetch(file: CatalogueFile, { number, isGuess }: { number?: number; isGuess?: boolean }): Promise<boolean> {
    const { source, record, options } = this;
    const path = `${source.id}/${nameOf(file, number)}`;
    const held = record.files[path];
    const fail = (message: string): void => void this.#failures.push({ file: path, kept_old_copy: !!held, message });
    if (this.#outages >= MOST_OUTAGES) {
      if (held || !isGuess) fail("not tried, since its server is failing");
      return held !== undefined;
    }
    try {
      const urls = [file.url, ...file.mirrors ?? []].map((url) => urlOf({ url }, number));
      const wanted = { source, path, held, urls, isPointer: file.pointer, keep: file.keep, yamlKeys: file.yaml_keys };
      const { origin, bytes, isNew } = await fetchFile(wanted, options);
      record.files[path] = origin;
      this.#current.add(path);
      this.#bytes += bytes;
      this.#isUpdated ||= isNew;
      this.#outages = 0;
    } catch (error) {
      if (isGuess && !held && isAbsence(error)) return false;
      fail(messageOf(error));
      // A server that asks to be left alone is not asked for the next file either.
      if (error instanceof NetworkError && error.transient) this.#outages += error.status === 429 ? MOST_OUTAGES : 1;
    }
    await writeRecord(options.out, record);
    return path in record.files;
  }

  /** What the catalogue no longer lists would otherwise be built into every snapshot, older each time. */
  async #removeObsolete(): Promise<void> {
    const { source: { id }, record, options: { out } } = this;
    for (const path of heldBy(id, record).filter((path) => !this.#current.has(path))) {
      await rm(join(out, path), { force: true });
      delete record.files[path];
      this.#isUpdated = true;
      await writeRecord(out, record);
    }
    await rm(join(out, PARTIAL_DIR, id), { recursive: true, force: true });
  }
}

function isAbsence(error: unknown): boolean {
  return codeOf(error) === "web_page" || (error instanceof NetworkError && ABSENT.includes(error.status ?? 0));
}
