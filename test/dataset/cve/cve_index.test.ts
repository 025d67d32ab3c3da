import fc from "fast-check";
import { expect, test } from "vitest";
import {
  type CveFilter,
  cveListItemSchema,
  cveRank,
  type CveRecord,
  cveRecordSchema,
  PATCH_STATUSES,
  SEVERITIES,
  severityOf,
} from "../../../src/model/mod.ts";
import { openDerived } from "../../support/dataset.ts";
import { tempDir } from "../../support/program.ts";
import { deriveRecords, type Records } from "../../support/records.ts";

const DAY = 86_400_000;
const START = Date.parse("2024-01-01");
const SWAP = START + 100 * DAY;
const VENDORS = ["Acme Corp", "acme_corp", "Globex", "initech", ""];

const maybe = <T>(arbitrary: fc.Arbitrary<T>, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const score = fc.integer({ min: 0, max: 20 }).map((half) => half / 2);
const probability = fc.integer({ min: 0, max: 200 }).map((step) => step / 200);
const time = fc.integer({ min: 0, max: 60 }).map((day) => START + day * DAY);
const cwe = fc.constantFrom("CWE-79", "CWE-89", "CWE-787");
// Some are common enough to be kept as sets, and the rest as lists.
const word = fc.oneof(
  { arbitrary: fc.constant("flaw"), weight: 20 },
  fc.constantFrom("Heap", "race"),
  fc.nat(30).map((n) => `w${n}x`),
);
const id = fc.tuple(fc.integer({ min: 2019, max: 2024 }), fc.integer({ min: 9900, max: 10_100 })).map(([y, n]) =>
  `CVE-${y}-${n}`
);

const record = fc.record({
  vendor: fc.constantFrom(...VENDORS),
  vendors: fc.subarray(VENDORS, { maxLength: 2 }),
  description: fc.tuple(
    fc.string({ unit: fc.constantFrom("é", "😀", '"'), maxLength: 5 }),
    fc.array(word, { maxLength: 4 }),
  )
    .map((parts) => parts.flat().join(" ")),
  products: fc.subarray(["Big Box", "widget"]),
  kev_date_added: fc.oneof(time.map((at) => new Date(at).toISOString().slice(0, 10)), fc.constant("")),
  cvss_score: fc.option(score),
  epss: maybe(probability, 5),
  cisa_kev: fc.boolean(),
  cwe_id: fc.oneof(cwe, fc.constant("")),
  cwe_ids: fc.array(cwe, { maxLength: 1 }),
  patch_status: fc.constantFrom(...PATCH_STATUSES),
  poc_status: fc.constantFrom("Public" as const, "None" as const, "None" as const),
  nuclei_template: fc.constantFrom("", "", "template"),
  published: fc.oneof(time.map((at) => new Date(at).toISOString()), fc.constant("")),
  last_modified: time.map((at) => new Date(at).toISOString()),
  rejected: fc.nat(9).map((n) => n === 0),
}).map((fields) => ({ ...fields, severity: severityOf(fields.cvss_score, "3.1") }));

const FILTERS = {
  text: fc.array(fc.oneof(word, fc.constantFrom("heap", "box", "GLOBEX", "absent")), { minLength: 1, maxLength: 2 })
    .map((words) => words.join(" ")),
  product: fc.constantFrom("big_box", "WIDGET", "box"),
  kevAddedAfter: time,
  vendor: fc.constantFrom("ACME-CORP", "globex", "Initech", "acme", "nobody"),
  severity: fc.constantFrom(...SEVERITIES),
  cvssMin: score,
  cvssMax: score,
  epssMin: fc.oneof(probability, fc.constant(0)),
  hasExploit: fc.boolean(),
  hasPatch: fc.boolean(),
  cisaKev: fc.boolean(),
  cweId: cwe,
  changedAfter: fc.oneof(time, fc.constantFrom(0, SWAP, SWAP + 1)),
  publishedAfter: time,
};

/** The contract's filters, written the obvious way. */
function passes(item: CveRecord, stored: Records[string] = {}, filter: CveFilter): boolean {
  const plain = (name: string) => name.toLowerCase().replace(/[ _-]/g, " ");
  const tests: { [K in keyof Required<CveFilter>]: (value: Required<CveFilter>[K]) => boolean } = {
    text: (text) => {
      const words = plain([item.description, item.vendor, stored.vendors ?? [], item.products].flat().join(" "));
      return plain(text).split(" ").every((word) => words.split(" ").includes(word));
    },
    product: (name) => item.products.map(plain).includes(plain(name)),
    kevAddedAfter: (after) => Date.parse(item.kev_date_added) > after,
    vendor: (name) => [item.vendor, ...stored.vendors ?? []].map(plain).includes(plain(name)),
    severity: (severity) => item.severity === severity,
    cvssMin: (bound) => item.cvss_score !== null && item.cvss_score >= bound,
    cvssMax: (bound) => item.cvss_score !== null && item.cvss_score <= bound,
    epssMin: (bound) => item.epss >= bound,
    hasExploit: (wanted) => (item.poc_status === "Public" || item.nuclei_template !== "") === wanted,
    hasPatch: (wanted) => (item.patch_status === "PATCHED / FIX AVAILABLE") === wanted,
    cisaKev: (wanted) => item.cisa_kev === wanted,
    cweId: (wanted) => [item.cwe_id, ...stored.cwe_ids ?? []].includes(wanted),
    changedAfter: (after) => Date.parse(item.changed_at) > after,
    publishedAfter: (after) => Date.parse(stored.published ?? "") > after,
  };
  if ((item.rejected || item.removed) && filter.changedAfter === undefined) return false;
  return Object.entries(filter).every(([name, value]) => tests[name as keyof CveFilter](value as never));
}

test.each([1, 32, 33, 700])("any combination of filters equals a plain filter, over %i records", async (size) => {
  const rows = fc.uniqueArray(fc.tuple(id, record), {
    selector: ([id]) => id,
    minLength: size + 20,
    maxLength: size + 20,
  });
  const generated = fc.sample(rows, { seed: size, numRuns: 1 })[0]!;
  // The second snapshot drops 20 records and adds a third of its own, so removed and changed ones are in play.
  const [removed, live] = [generated.slice(0, 20), generated.slice(20)];
  const records: Records = Object.fromEntries(live);
  const ledgerDir = tempDir();
  await openDerived(deriveRecords(Object.fromEntries([...removed, ...live.slice(size / 3)])), {
    ledgerDir,
    now: SWAP - DAY,
  });
  const { cve, list } = await openDerived(deriveRecords(records), { ledgerDir, now: SWAP });

  const tombstones = list({ changedAfter: SWAP }).data.filter((item) => item.removed);
  expect(tombstones.map((item) => item.cve_id).sort()).toEqual(removed.map(([id]) => id).sort());
  const everything = [...live.map(([id]) => cveListItemSchema.parse(cve(id)) as CveRecord), ...tombstones]
    .sort((a, b) => cveRank(b.cve_id)! - cveRank(a.cve_id)!);

  const names = Object.keys(FILTERS) as (keyof CveFilter)[];
  const page = fc.record({
    offset: fc.oneof(fc.constant(0), fc.nat(size + 25), fc.nat(30)),
    limit: fc.integer({ min: 1, max: 9 }),
  });
  const choice = fc.oneof(
    fc.subarray(names),
    fc.subarray(names, { maxLength: 3 }),
    fc.constant(["changedAfter" as const]),
  );
  const samples = fc.sample(fc.tuple(choice, fc.record(FILTERS), page), { seed: size, numRuns: 1800 });
  for (const [chosen, values, range] of samples) {
    const filter = Object.fromEntries(chosen.map((name) => [name, values[name]]));
    const expected = everything.filter((item) => passes(item, records[item.cve_id], filter));
    expect(list(filter, range), JSON.stringify({ filter, range }))
      .toEqual({ total: expected.length, data: expected.slice(range.offset, range.offset + range.limit) });
  }
});

test.each(
  [
    ["none", [], []],
    ["standard", ["yara_rule", "elastic_rule"], ["yara_rule", "elastic_rule"]],
    ["pro", ["yara_rule", "elastic_rule", "sigma_rule", "poc_code"], ["yara_rule", "elastic_rule", "sigma_rule"]],
  ] as const,
)("the %s tier sees only its own gated fields, and none that is empty", async (tier, whole, listed) => {
  const rules = { yara_rule: "y", wazuh_rule: "", elastic_rule: "é", sigma_rule: "s", poc_code: '"p"', logo: "acme" };
  const { cve, list } = await openDerived(
    deriveRecords({ "CVE-2024-0001": rules }, [["acme", '"data:image/png;base64,AA"']]),
  );
  const gated = (item: object) => Object.keys(item).filter((name) => /_rule$|poc_code|logo/.test(name));
  expect(cveRecordSchema.strict().parse(cve("cve-2024-0001", tier)).logo_base64).toBe("data:image/png;base64,AA");
  expect(gated(cve("CVE-2024-0001", tier))).toEqual([...whole, "logo_base64"]);
  expect(gated(list({ cisaKev: false }, { tier }).data[0]!)).toEqual(listed);
});

test("list items are the same in every tier, on first and later reads, among the newest rows and beyond", async () => {
  const ids = Array.from({ length: 33_000 }, (_, at) => `CVE-2020-${50_000 - at}`);
  const fields = (id: string, at: number) => ({
    description: id,
    ...at % 3 === 0 && { yara_rule: "y", sigma_rule: "é" },
  });
  const { cve, list } = await openDerived(deriveRecords(Object.fromEntries(ids.map((id, at) => [id, fields(id, at)]))));
  for (const tier of ["none", "pro", "standard", "none"] as const) {
    for (const offset of [0, 32_760]) {
      expect(list({ cisaKev: false }, { tier, offset, limit: 20 }))
        .toEqual({
          total: ids.length,
          data: ids.slice(offset, offset + 20).map((id) => cveListItemSchema.parse(cve(id, tier))),
        });
    }
  }
});

test("a list is whole when the newest records are too large to keep", async () => {
  const ids = Array.from({ length: 30 }, (_, at) => `CVE-2020-${9000 - at}`);
  const { list } = await openDerived(
    deriveRecords(Object.fromEntries(ids.map((id) => [id, { description: id.repeat(80_000) }]))),
  );
  for (let round = 0; round < 2; round++) {
    const { data } = list({ cisaKev: false }, { offset: 0, limit: 30 });
    expect(data.map(({ cve_id, description }) => description === cve_id.repeat(80_000) && cve_id)).toEqual(ids);
  }
});
