import { readFile, stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { codeOf, messageOf, RedoubtError } from "../../base/mod.ts";
import { decodeText } from "../../io/mod.ts";
import { parseCveId, THREAT_TYPES } from "../../model/mod.ts";
import { readDate } from "./dates.ts";
import { FEED_KINDS } from "./feed.ts";
import { threatTypeOf } from "./table.ts";

const SOURCES_FORMAT = 1;

/** A schema for text that `read` turns into a value, or refuses by giving nothing. */
function textOf<T>(read: (text: string) => T | undefined, expected: string): z.ZodType<T> {
  return z.unknown().transform((value, context) => {
    const text = value instanceof Date ? value.toISOString() : value;
    const result = typeof text === "string" ? read(text) : undefined;
    if (result === undefined) context.addIssue({ code: "custom", message: `expected ${expected}` });
    return result as T;
  });
}

const listSchema = z.strictObject({
  file: z.string().min(1),
  kind: z.enum(FEED_KINDS).optional(),
  id: z.string().regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "expected letters, digits, dots, hyphens and underscores")
    .optional(),
  title: z.string().optional(),
  threat_type: textOf(threatTypeOf, `one of ${THREAT_TYPES.join(", ")}`).optional(),
  weight: z.number().int().min(0).max(100).optional(),
  date: textOf((text) => readDate(text) || undefined, "a date such as 2025-01-31").optional(),
  cve_ids: z.array(textOf(parseCveId, "an id such as CVE-2021-44228")).optional(),
  malware_families: z.array(z.string()).optional(),
  witness: z.string().optional(),
  derived: z.boolean().optional(),
  licence: z.string().optional(),
  credit: z.string().optional(),
  max_age_days: z.number().positive().optional(),
});

const sourcesSchema = z.strictObject({
  format: z.literal(SOURCES_FORMAT).optional(),
  list: z.array(listSchema).default([]),
});

/** What an operator says of a list. `file` is the absolute path of a file, an archive or a folder. */
export type Declaration = z.infer<typeof listSchema>;

/** The id of a list that was given none, made from its file's name. */
export function idOfFile(file: string): string {
  const stem = basename(file).replace(/\.gz$/i, "").replace(/(?<=.)\.\w{1,6}$/, "");
  return stem.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(0, 64);
}

/** Reads the argument of `--ip-list`. */
export async function parseIpList(argument: string): Promise<Declaration> {
  const [, name = "", file] = /^([^=]*)=(.+)$/s.exec(argument) ?? [];
  const type = threatTypeOf(name);
  if (!file || !type) {
    const advice = `Write THREAT_TYPE=FILE, where THREAT_TYPE is one of ${THREAT_TYPES.join(", ")}.`;
    throw new RedoubtError("bad_ip_list", `Cannot use --ip-list "${argument}". ${advice}`);
  }
  return { file: await existing(file, "the list"), threat_type: type };
}

/** Reads a sources file. The paths in it are taken from its own folder. */
export async function readSourcesFile(path: string): Promise<Declaration[]> {
  const refusal = (reason: string, cause?: unknown): RedoubtError =>
    new RedoubtError("bad_sources_file", `Cannot use the sources file "${path}": ${reason}.`, { cause });
  let document: Record<string, unknown>;
  try {
    document = parseToml(decodeText(await readFile(path)));
  } catch (error) {
    const line = (error as { line?: number }).line;
    throw refusal(`${messageOf(error).split("\n")[0]}${line ? `, on line ${line}` : ""}`, error);
  }
  if (Number(document.format) > SOURCES_FORMAT) throw refusal(`format ${document.format} needs a newer Redoubt`);
  const parsed = sourcesSchema.safeParse(document);
  if (!parsed.success) {
    const { path: place, message } = parsed.error.issues[0]!;
    const where = place.map((part) => typeof part === "number" ? part + 1 : String(part)).join(" ");
    throw refusal(where ? `at ${where}, ${message}` : message);
  }
  return await Promise.all(parsed.data.list.map(async (list) => ({
    ...list,
    file: await existing(resolve(dirname(path), list.file), `the list that "${path}" names,`),
  })));
}

/** The absolute path of a file, which must be there. */
export async function existing(file: string, what: string): Promise<string> {
  try {
    await stat(file);
    return resolve(file);
  } catch (cause) {
    const reason = codeOf(cause) === "ENOENT" ? "there is no such file. Check the path" : messageOf(cause);
    throw new RedoubtError("input_missing", `Cannot read ${what} "${file}": ${reason}.`, { cause });
  }
}
