/** The catalogue's file format: what to download, from where, and under which terms. */
import { readFile } from "node:fs/promises";
import { Document, isMap, LineCounter, parseDocument, visit } from "yaml";
import { z } from "zod";
import { messageOf, RedoubtError } from "../../base/mod.ts";
import { decodeText } from "../../io/mod.ts";
import { THREAT_TYPES } from "../../model/mod.ts";
import { nameOf, seriesOf } from "./series.ts";

const CATALOGUE_FORMAT = 1;
const LONGEST_SERIES = 1000;
export const PLAIN_NAME = /^[A-Za-z0-9][A-Za-z0-9._+-]{0,127}$/;
const PLAIN_NAME_ADVICE = "use letters, digits and . _ + -, starting with a letter or digit";

const urlSchema = z.string().regex(/^(https?:\/\/[^/]+\/|\$\{\w+\})/i, "give the http:// or https:// URL of a file");

const fileSchema = z.strictObject({
  url: urlSchema,
  mirrors: z.array(urlSchema).optional().describe("Other URLs of the same file, tried in order if the first fails"),
  name: z.string().optional(),
  pointer: z.boolean().optional().describe("The URL holds only the name of the file to download, which lies beside it"),
  keep: z.array(z.string()).min(1).optional().describe("Of a .tar.gz, the entries to keep"),
  yaml_keys: z.array(z.string()).min(1).optional().describe(
    "Of each YAML entry that is kept, the top-level keys to keep",
  ),
}).superRefine((file, context) => {
  if (file.yaml_keys && !file.keep) {
    context.addIssue({ code: "custom", path: ["yaml_keys"], message: 'give "keep" too' });
  }
  if (file.pointer && file.name === undefined) {
    context.addIssue({ code: "custom", path: ["name"], message: "give a name for the file that the pointer leads to" });
  }
  const series = seriesOf(file.url);
  if (file.mirrors?.some((mirror) => Boolean(seriesOf(mirror)) !== Boolean(series))) {
    context.addIssue({ code: "custom", path: ["mirrors"], message: "give a mirror the same range as its url" });
  }
  if (series && (series.last < series.first || series.last - series.first >= LONGEST_SERIES)) {
    context.addIssue({ code: "custom", path: ["url"], message: `a range must rise, by less than ${LONGEST_SERIES}` });
  } else if (!PLAIN_NAME.test(nameOf(file, series?.first))) {
    context.addIssue({ code: "custom", path: ["name"], message: `give the file a name; ${PLAIN_NAME_ADVICE}` });
  } else if (series && nameOf(file, 1) === nameOf(file, 2)) {
    context.addIssue({ code: "custom", path: ["name"], message: "give a name with {n}, for the range's number" });
  }
});
export type CatalogueFile = z.infer<typeof fileSchema>;

const sourceSchema = z.strictObject({
  id: z.string().regex(PLAIN_NAME, PLAIN_NAME_ADVICE),
  gives: z.string().optional(),
  licence: z.string().optional(),
  credit: z.string().optional(),
  restrictive: z.boolean().optional().describe("Its terms limit its use or passing it on"),
  enabled: z.boolean().optional().describe("Unless given, true for all but restrictive sources"),
  threat_type: z.enum(THREAT_TYPES).optional(),
  headers: z.record(z.string().regex(/^[\w-]+$/), z.string()).optional(),
  min_interval_minutes: z.number().positive().optional(),
  max_size_mb: z.number().positive().optional(),
  files: z.array(fileSchema).min(1),
}).refine((source) => isDistinct(wantedNames(source.files)), {
  path: ["files"],
  message: 'two files would get the same name; give each a "name"',
});
export type CatalogueSource = z.infer<typeof sourceSchema>;

const catalogueSchema = z.strictObject({
  format: z.literal(CATALOGUE_FORMAT, `this release reads format ${CATALOGUE_FORMAT}; a higher one needs an upgrade`),
  sources: z.array(sourceSchema).refine((all) => isDistinct(all.map(({ id }) => id)), "two sources have the same id"),
});
export type Catalogue = z.infer<typeof catalogueSchema>;

/** Case is ignored, as some file systems do. */
function isDistinct(names: string[]): boolean {
  return new Set(names.map((name) => name.toLowerCase())).size === names.length;
}

/** The names of the files that must exist, which leaves out what an open range may add. */
export function wantedNames(files: CatalogueFile[]): string[] {
  return files.flatMap((file) => {
    const series = seriesOf(file.url);
    if (!series) return nameOf(file);
    const length = Math.min(series.last - series.first + 1, LONGEST_SERIES);
    return Array.from({ length }, (_, index) => nameOf(file, series.first + index));
  });
}

export function isEnabled(source: CatalogueSource): boolean {
  return source.enabled ?? !source.restrictive;
}

export function catalogueOf(sources: CatalogueSource[]): Catalogue {
  return catalogueSchema.parse({ format: CATALOGUE_FORMAT, sources });
}

/** Reads a catalogue in YAML or JSON. An error gives the line, and never quotes it: it may hold a key. */
export async function readCatalogue(file: string): Promise<Catalogue> {
  const refusal = (why: string): RedoubtError =>
    new RedoubtError("bad_catalogue", `Cannot use the catalogue "${file}": ${why}.`);
  const text = await readFile(file).then(decodeText).catch((error) => Promise.reject(refusal(messageOf(error))));
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, logLevel: "error" });
  const [fault] = document.errors;
  if (fault) throw refusal(`line ${lineCounter.linePos(fault.pos[0]).line} is not valid YAML (${fault.code})`);
  if (!isMap(document.contents)) throw refusal('it has no "format" and "sources"; start from --print-catalogue');
  let value: unknown;
  try {
    value = document.toJS();
  } catch {
    throw refusal("it has a YAML alias that cannot be followed; put quotes around a value that starts with *");
  }
  const { data, error } = catalogueSchema.safeParse(value);
  if (data) return data;
  const { path, message } = error.issues[0]!;
  const nearest = path.map((_, end) => document.getIn(path.slice(0, end + 1), true)).findLast(Boolean);
  const { line } = lineCounter.linePos((nearest as { range?: number[] } | undefined)?.range?.[0] ?? 0);
  throw refusal(`line ${line}, ${path.join(".") || "top level"}: ${message}`);
}

const HEADING = [
  ' The sources of "redoubt snapshot fetch". Edit this file and pass it back with --catalogue.',
  " In a URL, {1..3} stands for three files, and {1..3+} also for any higher numbers that the server has.",
  " A file's mirrors are tried in order if its url fails. They are not sent the source's headers.",
  " In a URL or under headers, ${NAME} is read from the environment.",
].join("\n");

/** The catalogue as YAML that {@link readCatalogue} reads back. */
export function formatCatalogue(catalogue: Catalogue): string {
  const document = new Document(catalogue, { aliasDuplicateObjects: false });
  document.commentBefore = HEADING;
  visit(document, { Map: (index, node) => void (node.spaceBefore = node.has("id") && index !== 0) });
  return document.toString({ lineWidth: 0 });
}

export interface Selection {
  only?: string[];
  with?: string[];
  without?: string[];
  allowRestrictive?: boolean;
}

/** The catalogue with `enabled` set on every source as the selection says. Naming a source is opting in to it. */
export function applySelection(catalogue: Catalogue, selection: Selection): Catalogue {
  const isOn = (source: CatalogueSource): boolean =>
    isEnabled(source) || Boolean(source.restrictive && selection.allowRestrictive);
  const named = (patterns: string[] = []): string[] =>
    patterns.flatMap((pattern) => matchingIds(pattern, catalogue.sources, isOn));
  const [added, dropped] = [[...named(selection.only), ...named(selection.with)], named(selection.without)];
  return catalogueOf(catalogue.sources.map((source) => ({
    ...source,
    enabled: !dropped.includes(source.id) && (added.includes(source.id) || (!selection.only && isOn(source))),
  })));
}

/** `osv-*` stands for each id that starts so, but not for a source that is off: that one must be named outright. */
function matchingIds(pattern: string, sources: CatalogueSource[], isOn: (one: CatalogueSource) => boolean): string[] {
  const found = pattern.endsWith("*")
    ? sources.filter((source) => isOn(source) && source.id.startsWith(pattern.slice(0, -1)))
    : sources.filter(({ id }) => id === pattern);
  if (found.length > 0) return found.map(({ id }) => id);
  const message = `The catalogue has no source "${pattern}". "redoubt snapshot fetch --list" shows the ids.`;
  throw new RedoubtError("unknown_source", message);
}
