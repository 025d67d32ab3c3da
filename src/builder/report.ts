import { DAY_MS, isoTime } from "../base/mod.ts";
import {
  blankCve,
  type Origin,
  type SnapshotCoverage,
  type SourceEntry,
  type SourceInfo,
  type StoredCve,
} from "../model/mod.ts";

export interface SourceReport extends SourceEntry {
  files: number;
  /** `read` is `merged`, `superseded` and all of `skipped` together. */
  read: number;
  merged: number;
  /** Copies that lost to a newer one of the same record. */
  superseded: number;
  skipped: { reason: string; count: number; example: string }[];
}

export interface BuildReport extends Pick<SnapshotCoverage, "nvd_years" | "unreadable" | "dates"> {
  cves: number;
  ips: number;
  sources: SourceReport[];
  /** For each field, the number of CVE records that have a value in it. */
  coverage: Record<string, number>;
  /** Files that are plainly no data, such as licences. */
  not_data: string[];
  /** For each source, the files that a fetch was meant to get and never did. */
  missing_downloads: string[];
  warnings: string[];
}

/** What reading a batch of files adds to a source's tally. */
export interface Counts {
  info: SourceInfo;
  files: number;
  taken: number;
  newest: string;
  newestDownload: string;
  oldestDownload: string;
  skipped: SourceReport["skipped"];
  licences: string[];
  credits: string[];
}

/** One mistyped year must not keep a source fresh for ever. */
export function latestBelievable(): string {
  return new Date(Date.now() + 2 * DAY_MS).toISOString();
}

/** Counts what became of one source's records. */
export class SourceTally {
  files = 0;
  taken = 0;
  superseded = 0;
  #discarded = 0;
  #newest = "";
  #newestDownload = "";
  #oldestDownload = "";
  readonly #skipped = new Map<string, SourceReport["skipped"][number]>();
  /** Those that downloads came with. */
  readonly #licences = new Set<string>();
  readonly #credits = new Set<string>();
  readonly #latestBelievable = latestBelievable();

  constructor(readonly info: SourceInfo) {}

  addFile(origin: Origin | undefined): void {
    this.files++;
    if (!origin) return;
    if (origin.licence) this.#licences.add(origin.licence);
    if (origin.credit) this.#credits.add(origin.credit);
    const fetched = isoTime(origin.fetched_at);
    this.#downloaded({ published: isoTime(origin.last_modified), fetched });
  }

  #downloaded({ published, fetched }: { published: string; fetched: string }): void {
    if (published > this.#newestDownload) this.#newestDownload = published;
    if (fetched !== "" && (this.#oldestDownload === "" || fetched < this.#oldestDownload)) {
      this.#oldestDownload = fetched;
    }
  }

  counts(): Counts {
    return {
      info: this.info,
      files: this.files,
      taken: this.taken,
      newest: this.#newest,
      newestDownload: this.#newestDownload,
      oldestDownload: this.#oldestDownload,
      skipped: [...this.#skipped.values()],
      licences: [...this.#licences],
      credits: [...this.#credits],
    };
  }

  absorb(counts: Counts): void {
    this.files += counts.files;
    this.taken += counts.taken;
    this.dated(counts.newest);
    this.#downloaded({ published: counts.newestDownload, fetched: counts.oldestDownload });
    for (const { reason, example, count } of counts.skipped) this.skip(reason, example, count);
    for (const licence of counts.licences) this.#licences.add(licence);
    for (const credit of counts.credits) this.#credits.add(credit);
  }

  dated(time: string): void {
    if (time > this.#newest && time <= this.#latestBelievable) this.#newest = time;
  }

  /** Counts a record that the reader left out. */
  skip(reason: string, example = "", count = 1): void {
    const known = this.#skipped.get(reason);
    if (known) known.count += count;
    else this.#skipped.set(reason, { reason, count, example: example.slice(0, 200) });
  }

  /** Counts a record that was taken and then found no use. */
  discard(reason: string, example?: string): void {
    this.#discarded++;
    this.skip(reason, example);
  }

  /**
   * The date of the newest content or, failing that, the one that its server gave; `""` if there is neither. A download's
   * own time would make a frozen mirror look new, so it can only make the date earlier.
   */
  get date(): string {
    const newest = this.#newest || this.#newestDownload;
    return this.#oldestDownload !== "" && this.#oldestDownload < newest ? this.#oldestDownload : newest;
  }

  /** When its oldest file was downloaded, or `""`. */
  get fetchedAt(): string {
    return this.#oldestDownload;
  }

  report(): SourceReport {
    const skipped = [...this.#skipped.values()].sort((a, b) => b.count - a.count);
    const merged = this.taken - this.superseded - this.#discarded;
    const joined = (own: string, more: Set<string>): string =>
      [...new Set([own, ...more])].filter((text) => text !== "").sort().join("; ");
    return {
      id: this.info.id,
      title: this.info.title,
      date: this.date,
      fetched_at: this.fetchedAt || undefined,
      records: merged,
      licence: joined(this.info.licence, this.#licences),
      credit: joined(this.info.credit, this.#credits),
      max_age_days: this.info.max_age_days,
      rolling: this.info.rolling,
      files: this.files,
      read: merged + this.superseded + skipped.reduce((sum, { count }) => sum + count, 0),
      merged,
      superseded: this.superseded,
      skipped,
    };
  }
}

/** For each field, whether a record has a value in it. */
function filledFields(record: StoredCve): Record<string, unknown> {
  return {
    cvss_score: record.cvss_score !== null,
    cisa_kev: record.cisa_kev,
    publish_date: record.published,
    has_patch: record.patch_status === "PATCHED / FIX AVAILABLE",
    shodan_dorks: record.shodan_dorks.length,
    logo_base64: record.logo,
    description: record.description,
    vendor: record.vendor,
    affected_version: record.affected_version,
    cwe_id: record.cwe_id,
    mitre_tactic: record.mitre_tactic,
    patch_details: record.patch_details,
    poc_url: record.poc_url,
    nuclei_template: record.nuclei_template,
    website: record.website,
    origin_country: record.origin_country,
    yara_rule: record.yara_rule,
    wazuh_rule: record.wazuh_rule,
    elastic_rule: record.elastic_rule,
    sigma_rule: record.sigma_rule,
    poc_code: record.poc_code,
  };
}

const FIELDS = Object.keys(filledFields(blankCve()));

/** Counts, for each field, the records that have a value in it. */
export class Coverage {
  readonly #counts = new Uint32Array(FIELDS.length);

  count(record: StoredCve): void {
    const values = Object.values(filledFields(record));
    for (let field = 0; field < values.length; field++) if (values[field]) this.#counts[field]!++;
  }

  totals(): Record<string, number> {
    return Object.fromEntries(FIELDS.map((field, at) => [field, this.#counts[at]!]));
  }
}
