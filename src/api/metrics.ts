import process from "node:process";
import { type Metric, Registry } from "prom-client";
import type { Overview, Status } from "../model/mod.ts";
import { VERSION } from "../platform/mod.ts";

const BUCKET_SECONDS = [0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, Infinity];
const IMPORT_OUTCOMES = ["imported", "unchanged", "refused", "rolled_back", "fell_back"];

/** These series start at 0. One that first appears at 1 shows Prometheus no increase, so its alert would stay silent. */
const ALERTED_CODES = ["internal_error", "invalid_key", "too_many_failed_keys"];

interface Sample {
  value: number;
  labels?: Record<string, string | number>;
  metricName?: string;
}

/** What a scrape reports besides requests. */
export interface Condition {
  status: Status;
  /** In milliseconds; undefined without TLS. */
  certificateExpiry: number | undefined;
  /** Only for a key that may read the site. */
  site?: Omit<Overview, "trend">;
}

/** One route's plain counters. prom-client's own hash their labels on each call, which a lookup can't afford. */
class RouteMeter {
  readonly statuses = new Map<number, number>();
  readonly buckets = new Float64Array(BUCKET_SECONDS.length);
  seconds = 0;

  record(status: number, ms: number): void {
    const seconds = ms / 1000;
    let bucket = 0;
    while (seconds > BUCKET_SECONDS[bucket]!) bucket++;
    this.buckets[bucket]!++;
    this.seconds += seconds;
    this.statuses.set(status, (this.statuses.get(status) ?? 0) + 1);
  }
}

/** Every label's values are fixed by the program or by a signed snapshot, never by a client. */
export class Metrics {
  readonly #meters = new Map<string, RouteMeter>();
  readonly #refusals = new Map(ALERTED_CODES.map((code) => [code, 0]));
  readonly #startedAt = Date.now();

  meter(route: string): RouteMeter {
    const meter = this.#meters.get(route) ?? new RouteMeter();
    this.#meters.set(route, meter);
    return meter;
  }

  countRefusal(code: string): void {
    this.#refusals.set(code, (this.#refusals.get(code) ?? 0) + 1);
  }

  async scrape({ status, certificateExpiry, site }: Condition): Promise<{ type: string; text: string }> {
    const registry = new Registry();
    const add = (type: string) => (shortName: string, help: string, samples: Sample[]): void => {
      const name = shortName.startsWith("process_") ? shortName : `redoubt_${shortName}`;
      const values = samples.map((sample) => ({ labels: {}, ...sample }));
      registry.registerMetric({ name, get: () => ({ name, help, type, values }) } as unknown as Metric);
    };
    const [counter, gauge, histogram] = [add("counter"), add("gauge"), add("histogram")];
    const one = (value: number | boolean | undefined): Sample[] =>
      value === undefined ? [] : [{ value: Number(value) }];
    const by = (label: string, pairs: Iterable<[string, number]>): Sample[] =>
      [...pairs].map(([name, value]) => ({ value, labels: { [label]: name } }));
    const { snapshot, sources, counts, last_import } = status;

    counter("http_requests_total", "Requests answered.", this.#requests());
    histogram("http_request_duration_seconds", "Time taken to answer.", this.#durations());
    counter("http_refusals_total", "Requests refused, by error code.", by("code", this.#refusals));
    gauge("ready", "1 if a snapshot is live.", one(status.ready));
    gauge("stale", "1 if the snapshot has expired or a source is past its maximum age.", one(status.stale));
    gauge("warnings", "Warnings that status shows.", one(status.warnings.length));
    gauge("snapshot_sequence", "The live snapshot's sequence.", one(snapshot?.sequence));
    gauge("snapshot_built_timestamp_seconds", "When it was built.", one(secondsOf(snapshot?.built_at)));
    gauge("snapshot_expiry_timestamp_seconds", "When it expires.", one(secondsOf(snapshot?.expires_at)));
    gauge("snapshot_signer_trusted", "1 if its signing key is still trusted.", one(snapshot?.signer_trusted));
    gauge("records", "Records in the live snapshot.", by("kind", Object.entries(counts)));
    const dated = sources.filter(({ date }) => date !== "");
    const ages = dated.map(({ id, date }): [string, number] => [id, Math.round(Date.now() / 1000 - secondsOf(date)!)]);
    gauge("source_age_seconds", "The age of each dated source's newest data.", by("source", ages));
    gauge("source_stale", "1 if a source is past its maximum age.", by("source", sources.map((s) => [s.id, +s.stale])));
    gauge("source_records", "Records read from each source.", by("source", sources.map((s) => [s.id, s.records])));
    const imports = IMPORT_OUTCOMES.map((name): [string, number] => [name, status.import_totals[name] ?? 0]);
    counter("imports_total", "Snapshot imports, refusals, rollbacks and fall-backs.", by("outcome", imports));
    gauge("last_import_refused", "1 if the latest import was refused.", one(last_import?.outcome === "refused"));
    const expiry = certificateExpiry && certificateExpiry / 1000;
    gauge("tls_certificate_expiry_timestamp_seconds", "When the certificate in use expires.", one(expiry));
    if (site) {
      const { open, triaged, ...kinds } = site.findings;
      const isBehind = snapshot && site.judged_with !== null && site.judged_with !== snapshot.id;
      const lag = isBehind ? Math.max(0, Date.now() / 1000 - (secondsOf(snapshot.as_of) || 0)) : 0;
      gauge("systems", "Kept systems.", one(site.systems));
      gauge("stale_systems", "Kept systems that have not reported for too long.", one(site.stale_systems));
      gauge("open_findings", "Open findings on the kept systems.", one(open));
      gauge(
        "open_findings_by_kind",
        "The same by severity and other kinds, which overlap.",
        by("kind", Object.entries(kinds)),
      );
      gauge("triaged_findings", "Findings that a decision covers.", one(triaged));
      gauge("unchecked_components", "Components of kept systems that could not be judged.", one(site.unchecked));
      gauge("judging_lag_seconds", "How long the live snapshot has waited for them to be judged with it.", one(lag));
    }
    gauge("build_info", "The release that is running.", by("version", [[VERSION, 1]]));
    const { user, system } = process.cpuUsage();
    counter("process_cpu_seconds_total", "Processor time used.", one((user + system) / 1e6));
    gauge("process_resident_memory_bytes", "Resident memory.", one(residentBytes()));
    gauge("process_start_time_seconds", "When the server started.", one(Math.floor(this.#startedAt / 1000)));
    return { type: registry.contentType, text: await registry.metrics() };
  }

  #requests(): Sample[] {
    return [...this.#meters].flatMap(([route, { statuses }]) =>
      [...statuses].map(([status, value]) => ({ value, labels: { route, status } }))
    );
  }

  #durations(): Sample[] {
    const name = "redoubt_http_request_duration_seconds";
    return [...this.#meters].flatMap(([route, { buckets, seconds }]) => {
      let count = 0;
      const cumulative = BUCKET_SECONDS.map((bound, index) => ({
        metricName: `${name}_bucket`,
        labels: { route, le: bound === Infinity ? "+Inf" : bound },
        value: count += buckets[index]!,
      }));
      return [
        ...cumulative,
        { metricName: `${name}_sum`, labels: { route }, value: seconds },
        { metricName: `${name}_count`, labels: { route }, value: count },
      ];
    });
  }
}

function secondsOf(date: string | undefined): number | undefined {
  return date === undefined ? undefined : Date.parse(date) / 1000;
}

/** Unknown in a chroot without /proc. */
function residentBytes(): number | undefined {
  try {
    return process.memoryUsage().rss;
  } catch {
    return undefined;
  }
}
