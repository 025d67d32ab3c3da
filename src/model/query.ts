/** The query strings of the API. Each schema takes text and gives typed values. */
import { z } from "zod";
import { DAY_MS, parseTime } from "../base/mod.ts";
import { type CveFilter, SEVERITIES } from "./cve.ts";
import { BLOCKLIST_FORMATS, DEFAULT_BLOCKLIST_CONFIDENCE, SET_NAME, THREAT_TYPES } from "./ip.ts";

export const MAX_CVE_PAGE = 100;
const DEFAULT_CVE_PAGE = 20;

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const BOOLEANS = new Map([["true", true], ["1", true], ["false", false], ["0", false]]);

/** Text that is not a plain number stays text, which the schema then refuses. `Number` alone would take `0x10`. */
const toNumber = (text: string): unknown => DECIMAL.test(text) ? Number(text) : text;

function decimal(max: number): z.ZodType<number> {
  const error = `must be a number from 0 to ${max}`;
  return z.preprocess(toNumber, z.number({ error }).min(0).max(max));
}

export function whole(min: number, max?: number): z.ZodType<number> {
  const error = `must be a whole number ${max === undefined ? `of ${min} or more` : `from ${min} to ${max}`}`;
  return z.preprocess(toNumber, z.int({ error }).min(min).max(max ?? Number.MAX_SAFE_INTEGER));
}

export function oneOf<T extends string>(values: readonly T[]): z.ZodType<T> {
  const spellings = new Map(values.map((value) => [value.toLowerCase(), value]));
  const error = `must be one of ${values.join(", ")}`;
  return z.preprocess((value) => spellings.get(String(value).toLowerCase()) ?? value, z.enum(values, { error }));
}

export const boolean = z.preprocess(
  (text: string) => BOOLEANS.get(text.toLowerCase()) ?? text,
  z.boolean({ error: "must be true or false" }),
);

export const date = z.string().refine((text) => parseTime(text) !== undefined, {
  error: "must be an ISO 8601 date, such as 2024-03-01 or 2024-03-01T12:00:00Z",
});

const cweId = z.preprocess(
  (text: string) => /^\d+$/.test(text) ? `CWE-${text}` : text.toUpperCase(),
  z.string().regex(/^(?:CWE-\d+|NVD-CWE-[A-Z]+)$/, { error: "must be a weakness such as CWE-89" }),
);

const page = whole(1).default(1).describe("The page, from 1");

/** What every route that serves data takes. */
export const pinQuerySchema = z.object({
  snapshot: z.string().optional().describe("An earlier answer's X-Snapshot-Id: 409 if it is no longer live"),
});

const MAX_SEARCH_LENGTH = 200;

export const searchTextSchema = z.string()
  .max(MAX_SEARCH_LENGTH, { error: `must be at most ${MAX_SEARCH_LENGTH} characters` })
  .refine((text) => /[\p{L}\p{N}]/u.test(text), { error: "must hold a word" });

const cveFilterSchema = z.object({
  q: searchTextSchema.optional().describe("Whole words, all of which must occur, or one id such as a GHSA's"),
  product: z.string().optional().describe("A whole name, compared as vendor's is"),
  vendor: z.string().optional().describe("A whole name; case is ignored, and spaces, _ and - are alike"),
  severity: oneOf(SEVERITIES).optional(),
  cvss_min: decimal(10).optional(),
  cvss_max: decimal(10).optional(),
  epss_min: decimal(1).optional(),
  has_exploit: boolean.optional(),
  has_patch: boolean.optional(),
  cisa_kev: boolean.optional(),
  kev_added_since: date.optional().describe("Records that CISA added to KEV on this day or later"),
  cwe_id: cweId.optional(),
  changed_since: date.optional().describe("Records whose content this appliance began to serve after this time"),
  published_since: date.optional().describe("Records published after this time; a bare date excludes its day"),
});

export const CVE_FILTER_NAMES = cveFilterSchema.keyof().options;

export const cveQuerySchema = z.object({
  ...cveFilterSchema.shape,
  limit: whole(1, MAX_CVE_PAGE).default(DEFAULT_CVE_PAGE).describe("Records in a page"),
  page,
  ...pinQuerySchema.shape,
});

export function cveFilterOf(query: z.infer<typeof cveFilterSchema>): CveFilter {
  const { changed_since: changed, published_since: published, kev_added_since: added } = query;
  const restOfDay = published !== undefined && /^[\d-]+$/.test(published) ? DAY_MS - 1 : 0;
  return {
    text: query.q,
    product: query.product,
    // KEV gives days and no times, so all of that day counts: a poller hears of an entry twice rather than never.
    kevAddedAfter: added === undefined ? undefined : Math.floor(parseTime(added)! / DAY_MS) * DAY_MS - 1,
    vendor: query.vendor,
    severity: query.severity,
    cvssMin: query.cvss_min,
    cvssMax: query.cvss_max,
    epssMin: query.epss_min,
    hasExploit: query.has_exploit,
    hasPatch: query.has_patch,
    cisaKev: query.cisa_kev,
    cweId: query.cwe_id,
    changedAfter: changed === undefined ? undefined : parseTime(changed),
    publishedAfter: published === undefined ? undefined : parseTime(published)! + restOfDay,
  };
}

const feedFilter = {
  threat_type: oneOf(THREAT_TYPES).optional().describe("A mixed address is found under each of its types"),
  min_confidence: whole(0, 100).optional(),
};

export const feedQuerySchema = z.object({
  ...feedFilter,
  include_ranges: boolean.default(false).describe("Add CIDR rows to the single addresses"),
  limit: whole(1).optional().describe("Rows in a page; more than the plan's page size means that size"),
  page,
  ...pinQuerySchema.shape,
});

export const blocklistQuerySchema = z.object({
  format: oneOf(BLOCKLIST_FORMATS).default("plain"),
  family: z.preprocess(
    (text: string) => toNumber(text.replace(/^ipv/i, "")),
    z.literal([4, 6], { error: "must be 4 or 6" }),
  ).optional().describe("Only IPv4 or only IPv6"),
  merge: boolean.default(false).describe("Join neighbouring entries into ranges"),
  max: whole(1).optional().describe("Keep at most this many entries, the most confident"),
  ...feedFilter,
  min_confidence: whole(0, 100).default(DEFAULT_BLOCKLIST_CONFIDENCE),
  include_ranges: boolean.default(true),
  set_name: z.string().regex(SET_NAME, { error: "must be a letter and then up to 23 letters, digits and underscores" })
    .optional().describe("The stem of the firewall sets' names"),
  allow_empty: boolean.default(false).describe("Answer with a file even if it has no entries"),
  ...pinQuerySchema.shape,
});
