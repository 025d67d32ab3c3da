import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { openSite } from "../contract/site.ts";
import { tempDir } from "../support/program.ts";

const RULES = fileURLToPath(new URL("../../docs/deploy/alerts.yml", import.meta.url));
const DAY = 86_400;

let firstScrape: string;
beforeAll(async () => {
  const site = await openSite();
  firstScrape = (await site.send("/metrics", site.pro)).text;
});

const promtool = (...args: string[]) => execFileSync("promtool", args, { encoding: "utf8" });

/** Has promtool check that, with a sample a minute of each series, exactly `alerts` are firing at that minute. */
function expectFiring(series: Record<string, string>, { minute, alerts }: { minute: number; alerts: string[] }) {
  const file = join(tempDir(), "test.yml");
  const input_series = Object.entries(series).map(([series, values]) => ({ series, values }));
  const promql_expr_test = [{
    expr: `count by (alertname) (ALERTS{alertstate="firing"})`,
    eval_time: `${minute}m`,
    exp_samples: alerts.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
  }];
  writeFileSync(
    file,
    JSON.stringify({ rule_files: [RULES], tests: [{ interval: "1m", input_series, promql_expr_test }] }),
  );
  expect(promtool("test", "rules", file)).toContain("SUCCESS");
}

test("the rules are valid", () => expect(promtool("check", "rules", RULES)).toContain("SUCCESS"));

test.each([
  ["RedoubtInternalErrors", `redoubt_http_refusals_total{code="internal_error"}`],
  ["RedoubtImportRefused", `redoubt_imports_total{outcome="refused"}`],
])("%s fires on the first event after what a new server reports, and later ends", (alert, series) => {
  const before = firstScrape.split("\n").find((line) => line.startsWith(series))?.split(" ")[1] ?? "_";
  const values = { [series]: `${before} ${before} ${before} 1x90` };
  expectFiring(values, { minute: 4, alerts: [alert] });
  expectFiring(values, { minute: 90, alerts: [] });
});

test("a 500 that comes before the first scrape of a server, new or restarted, fires too", () => {
  const errors = `redoubt_http_refusals_total{code="internal_error",instance="a"}`;
  const started = `process_start_time_seconds{instance="a"}`;
  const alerts = ["RedoubtInternalErrors"];
  expectFiring({ [errors]: "1x30", [started]: "0x30" }, { minute: 2, alerts });
  expectFiring({ [errors]: "1x30", [started]: "0x19 1200x10" }, { minute: 22, alerts });
  expectFiring({ [errors]: "1x30", [started]: "0x30" }, { minute: 22, alerts: [] });
});

const bucket = (le: string) => `redoubt_http_request_duration_seconds_bucket{route="/api/v1/cve/:id",le="${le}"}`;

test.each([
  ["RedoubtDown", `up{job="redoubt"}`, "1x70", "0x70"],
  ["RedoubtNoSnapshot", "redoubt_ready", "1x70", "0x70"],
  ["RedoubtSourceStale", `redoubt_source_stale{source="kev"}`, "0x70", "1x70"],
  ["RedoubtSnapshotExpiring", "redoubt_snapshot_expiry_timestamp_seconds", `${3 * DAY}x70`, `${DAY}x70`],
  ["RedoubtSignerNotTrusted", "redoubt_snapshot_signer_trusted", "1x70", "0x70"],
  ["RedoubtWarnings", "redoubt_warnings", "0x70", "2x70"],
  ["RedoubtReplicasDiffer", `redoubt_snapshot_sequence{instance="a"}`, "7x70", "6x70", {
    'redoubt_snapshot_sequence{instance="b"}': "7x70",
  }],
  ["RedoubtSlowLookups", bucket("0.1"), "0+100x70", "0+50x70", {
    [bucket("0.5")]: "0+100x70",
    [bucket("+Inf")]: "0+100x70",
  }],
  ["RedoubtWrongKeys", `redoubt_http_refusals_total{code="invalid_key"}`, "0+5x70", "0+120x70"],
  ["RedoubtCertificateExpiring", "redoubt_tls_certificate_expiry_timestamp_seconds", `${15 * DAY}x70`, `${DAY}x70`],
])("%s fires only when it should", (alert, series, healthy, faulty, others = {}) => {
  expectFiring({ [series]: healthy, ...others }, { minute: 70, alerts: [] });
  expectFiring({ [series]: faulty, ...others }, { minute: 70, alerts: [alert] });
});
