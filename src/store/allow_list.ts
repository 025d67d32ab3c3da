/** The site's allow list: a text file with an address or range on each line, and an optional `#` note after it. */
import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { isPrivate } from "../dataset/mod.ts";
import { lock } from "../io/mod.ts";
import { type Block, familyOf, formatBlock, parseAddress, parseBlock, prefixOf, spanOf } from "../model/mod.ts";
import { audit, type AuditEvent, lastChanges, logHas } from "./audit.ts";
import { pathOf, writeDataFile } from "./data_dir.ts";

const ALLOW_LIST_FORMAT = 1;
const HEADER = `# Redoubt allow list, format ${ALLOW_LIST_FORMAT}`;

/** A range with a shorter prefix than this is more likely a slip than a site's own network. */
const SHORTEST_USUAL_PREFIX = { 4: 16, 6: 32 };

export interface Allowed {
  /** An address or a CIDR range, in its usual spelling. */
  entry: string;
  note: string;
}

/** A line of the file. Comments and blank lines have no entry, and are kept as they are when the file is rewritten. */
interface Line extends Partial<Allowed> {
  text: string;
}

/** The file that holds the site's allow list. */
export function allowListPath(dataDir: string): string {
  return join(dataDir, "allow-list.txt");
}

/** A copy of the list as it was last read or written, which stands in if the list is lost. */
function copyPath(dataDir: string): string {
  return join(dataDir, "allow-list.last-good");
}

/**
 * The addresses and ranges that the site never blocks. If the file is lost, its last good copy is used and `warn` is
 * called. Throws if the list can't be read, or is lost together with its copy.
 */
export async function readAllowList(dataDir: string, warn?: (message: string) => void): Promise<string[]> {
  return (await listAllowed(dataDir, warn)).map(({ entry }) => entry);
}

/** The same, with their notes. */
export async function listAllowed(dataDir: string, warn?: (message: string) => void): Promise<Allowed[]> {
  const lines = await readLines(dataDir, warn);
  // A full or read-only disk is no reason to go without the list.
  await updateCopy(dataDir).catch(() => {});
  return lines.flatMap(({ entry, note = "" }) => entry ? [{ entry, note }] : []);
}

/** Adds all of the addresses and ranges, or on any failure none. Returns those that were new, and the others. */
export async function allow(
  dataDir: string,
  texts: string[],
  { note = "", allowWide = false }: { note?: string; allowWide?: boolean } = {},
): Promise<{ added: string[]; present: string[] }> {
  const entries = canonical(texts, (text, block) => {
    if (hasHostBits(text, block)) throw new RedoubtError("bad_address", `Cannot allow ${hostBitsAdvice(text, block)}.`);
    if (allowWide || !isWide(block)) return;
    const why = `nothing in such a wide range (shorter than /${SHORTEST_USUAL_PREFIX[familyOf(block.first)]})`;
    throw new RedoubtError(
      "wide_range",
      `Cannot allow ${text}: ${why} would ever be blocked. If that is meant, add --allow-wide.`,
    );
  });
  using _held = await lockAllowList(dataDir);
  const lines = await readLines(dataDir);
  const listed = new Set(lines.map(({ entry }) => entry));
  const added = entries.filter((entry) => !listed.has(entry));
  const oneLine = note.replace(/[\s\p{Cc}]+/gu, " ").trim();
  // Written even if nothing is new, which puts a lost file back.
  await writeLines(
    dataDir,
    [...lines, ...added.map((entry) => ({ text: oneLine ? `${entry} # ${oneLine}` : entry }))],
    added.length > 0 ? () => audit(dataDir, "allow_added", { entries: added, note: oneLine }) : undefined,
  );
  return { added, present: entries.filter((entry) => listed.has(entry)) };
}

/** Removes all of the entries, or none if one of them is not on the list. */
export async function disallow(dataDir: string, texts: string[]): Promise<string[]> {
  const entries = new Set(canonical(texts));
  using _held = await lockAllowList(dataDir);
  const lines = await readLines(dataDir);
  const listed = new Set(lines.map(({ entry }) => entry));
  const missing = [...entries].find((entry) => !listed.has(entry));
  if (missing) {
    const advice = 'Give an entry as "redoubt allow list" shows it.';
    throw new RedoubtError("not_allowed", `Cannot remove ${missing}: it is no entry of the allow list. ${advice}`);
  }
  const record = (): Promise<void> => audit(dataDir, "allow_removed", { entries: [...entries] });
  await writeLines(dataDir, lines.filter(({ entry }) => !entry || !entries.has(entry)), record);
  return [...entries];
}

/** The text of the list as it could last be read; `""` if there has been none. */
export async function lastGoodAllowList(dataDir: string, warn: (message: string) => void): Promise<string> {
  await readLines(dataDir, warn).then(() => updateCopy(dataDir), (error) => warn(messageOf(error)));
  return await readText(copyPath(dataDir));
}

/** Adds a backup's entries, but for those that were removed since. Returns the ones that were not on the list. */
export async function restoreAllowList(dataDir: string, backupDir: string, events: AuditEvent[]): Promise<string[]> {
  if (await readText(allowListPath(backupDir)) === "") return [];
  using _held = await lockAllowList(dataDir);
  const file = allowListPath(dataDir), copy = copyPath(dataDir);
  const here = await readLines(dataDir).catch(async () => {
    // What can't be read may still be the only record of a later entry.
    if (await readText(file) !== "") await copyFile(file, `${file}.before-restore`);
    return await readText(copy).then((text) => text ? parseLines(text, copy) : []).catch((): Line[] => []);
  });
  const last = lastChanges(events, "allow");
  const known = new Set(here.map(({ entry, text }) => entry ?? text));
  const added = (await readLines(backupDir))
    .filter(({ entry, text }) => !known.has(entry ?? text) && last.get(entry ?? "") !== "removed");
  await writeLines(dataDir, [...here, ...added]);
  return added.flatMap(({ entry }) => entry ?? []);
}

function canonical(texts: string[], check?: (text: string, block: Block) => void): string[] {
  const entries = texts.map((text) => {
    const block = parseBlock(text.trim());
    if (!block) {
      const advice = "Write one such as 192.0.2.7, 192.0.2.0/24 or 2001:db8::/32.";
      throw new RedoubtError("bad_address", `"${text}" is no address or CIDR range. ${advice}`);
    }
    check?.(text.trim(), block);
    return formatBlock(block);
  });
  return [...new Set(entries)];
}

function hasHostBits(text: string, block: Block): boolean {
  return parseAddress(text.split("/")[0]!) !== block.first;
}

function hostBitsAdvice(text: string, block: Block): string {
  return `${text}: it has host bits set. Write ${text.split("/")[0]} for the one address, ` +
    `or ${formatBlock(block)} for the whole range`;
}

/** Private space is never blocked anyway, so allowing all of it does no harm. */
function isWide(block: Block): boolean {
  return prefixOf(block) < SHORTEST_USUAL_PREFIX[familyOf(block.first)] && !isPrivate(spanOf(block));
}

function lockAllowList(dataDir: string): Promise<Disposable> {
  return lock(pathOf(dataDir, "allowListLock"));
}

function unreadable(file: string, reason: string, cause?: unknown): RedoubtError {
  return new RedoubtError("bad_allow_list", `Cannot read the allow list "${file}": ${reason}.`, { cause });
}

/** The file's text; `""` if it is missing or blank. A list that was emptied on purpose still has a comment. */
async function readText(file: string): Promise<string> {
  const text = await readFile(file, "utf8").catch((error) => {
    if (codeOf(error) === "ENOENT") return "";
    throw unreadable(file, messageOf(error), error);
  });
  return text.trimEnd();
}

async function readLines(dataDir: string, warn?: (message: string) => void): Promise<Line[]> {
  const file = allowListPath(dataDir), copy = copyPath(dataDir);
  const text = await readText(file);
  if (text !== "") return parseLines(text, file);
  const lastGood = await readText(copy);
  if (lastGood !== "") {
    warn?.(
      `The allow list "${file}" is missing or empty, so its last good copy is in force. Copy "${copy}" over it, ` +
        'and use "redoubt allow remove" for entries that should go.',
    );
    return parseLines(lastGood, copy);
  }
  if (!await logHas(dataDir, '"event":"allow_added"')) return [{ text: HEADER }];
  throw unreadable(
    file,
    'it is missing or empty, though the audit log shows additions to it. Run "redoubt restore", or write it again ' +
      "(a line with only # is an empty list)",
  );
}

function parseLines(content: string, file: string): Line[] {
  const format = Number(/^\s*# Redoubt allow list, format (\d+)/.exec(content)?.[1]);
  if (format > ALLOW_LIST_FORMAT) throw unreadable(file, `it has format ${format}. Upgrade Redoubt`);
  return content.split(/\r\n|\n|\r/).map((text, index) => {
    // Bytes that overwrote a line break would otherwise hide the entries after it in a comment.
    if (/(?!\t)\p{Cc}/u.test(text)) {
      throw unreadable(file, `line ${index + 1} is damaged, or the file is not saved as UTF-8`);
    }
    const [written, ...note] = text.split("#").map((part, position) => position === 0 ? part.trim() : part);
    if (!written) return { text };
    const block = parseBlock(written);
    if (!block) {
      throw unreadable(
        file,
        `line ${index + 1}, "${written.slice(0, 60)}", is no address or CIDR range. Mend that line`,
      );
    }
    if (isWide(block) && hasHostBits(written, block)) {
      throw unreadable(file, `line ${index + 1} has ${hostBitsAdvice(written, block)}`);
    }
    return { text, entry: formatBlock(block), note: note.join("#").trim() };
  });
}

async function writeLines(dataDir: string, lines: Line[], record?: () => Promise<void>): Promise<void> {
  const content = `${lines.map(({ text }) => text).join("\n").trimEnd() || HEADER}\n`;
  await writeDataFile(dataDir, allowListPath(dataDir), content, record);
  // The next read tries again.
  await writeDataFile(dataDir, copyPath(dataDir), content).catch(() => {});
}

/** Brings the copy up to a list that was edited by hand, if that list is sound, and audits the edit. */
async function updateCopy(dataDir: string): Promise<void> {
  const file = allowListPath(dataDir);
  const text = await readText(file);
  if (text === "" || text === await readText(copyPath(dataDir))) return;
  using _held = await lockAllowList(dataDir);
  if (text !== await readText(file)) return;
  const entriesIn = (text: string): Set<string> => new Set(parseLines(text, file).flatMap(({ entry }) => entry ?? []));
  const now = entriesIn(text);
  const before = await readText(copyPath(dataDir)).then((copy) => entriesIn(copy || text)).catch(() => now);
  await writeDataFile(dataDir, copyPath(dataDir), `${text}\n`, async () => {
    for (const [event, from, to] of [["allow_removed", before, now], ["allow_added", now, before]] as const) {
      const entries = [...from].filter((entry) => !to.has(entry));
      if (entries.length > 0) await audit(dataDir, event, { entries, by_hand: true });
    }
  });
}
