/** The site's allow list: a text file with an address or range on each line, and an optional `#` note after it. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { lock } from "../io/mod.ts";
import { formatBlock, parseBlock } from "../model/mod.ts";
import { audit } from "./audit.ts";
import { writeDataFile } from "./data_dir.ts";
import { handOver } from "./ownership.ts";

const ALLOW_LIST_FORMAT = 1;
const HEADER = `# Redoubt allow list, format ${ALLOW_LIST_FORMAT}`;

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

/** The addresses and ranges that the site never blocks. Throws if the file is there and can't be read. */
export async function readAllowList(dataDir: string): Promise<string[]> {
  return (await listAllowed(dataDir)).map(({ entry }) => entry);
}

/** The same, with their notes. */
export async function listAllowed(dataDir: string): Promise<Allowed[]> {
  return (await readLines(dataDir)).flatMap(({ entry, note = "" }) => entry ? [{ entry, note }] : []);
}

/** Adds all of the addresses and ranges, or on any failure none. Returns those that were new, and the others. */
export async function allow(
  dataDir: string,
  texts: string[],
  { note = "" }: { note?: string } = {},
): Promise<{ added: string[]; present: string[] }> {
  const entries = canonical(texts);
  using _held = await lockAllowList(dataDir);
  const lines = await readLines(dataDir);
  const listed = new Set(lines.map(({ entry }) => entry));
  const added = entries.filter((entry) => !listed.has(entry));
  if (added.length > 0) {
    const oneLine = note.replace(/[\s\p{Cc}]+/gu, " ").trim();
    await audit(dataDir, "allow_added", { entries: added, note: oneLine });
    await writeLines(dataDir, [
      ...lines,
      ...added.map((entry) => ({ text: oneLine ? `${entry} # ${oneLine}` : entry })),
    ]);
  }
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
  await audit(dataDir, "allow_removed", { entries: [...entries] });
  await writeLines(dataDir, lines.filter(({ entry }) => !entry || !entries.has(entry)));
  return [...entries];
}

function canonical(texts: string[]): string[] {
  const entries = texts.map((text) => {
    const block = parseBlock(text.trim());
    if (block) return formatBlock(block);
    const advice = "Write one such as 192.0.2.7, 192.0.2.0/24 or 2001:db8::/32.";
    throw new RedoubtError("bad_address", `"${text}" is no address or CIDR range. ${advice}`);
  });
  return [...new Set(entries)];
}

async function lockAllowList(dataDir: string): Promise<Disposable> {
  const file = join(dataDir, "allow-list.lock");
  try {
    await writeFile(file, "", { flag: "wx", mode: 0o600 });
    handOver(dataDir, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  return await lock(file);
}

async function readLines(dataDir: string): Promise<Line[]> {
  const file = allowListPath(dataDir);
  const refusal = (reason: string, cause?: unknown): RedoubtError =>
    new RedoubtError("bad_allow_list", `Cannot read the allow list "${file}": ${reason}.`, { cause });
  const content = await readFile(file, "utf8").catch((error) => {
    if (codeOf(error) === "ENOENT") return "";
    throw refusal(messageOf(error), error);
  });
  const format = Number(/^\s*# Redoubt allow list, format (\d+)/.exec(content)?.[1]);
  if (format > ALLOW_LIST_FORMAT) throw refusal(`it has format ${format}. Upgrade Redoubt`);
  return (content.trimEnd() || HEADER).split(/\r\n|\n|\r/).map((text, index) => {
    const [written, ...note] = text.split("#").map((part, position) => position === 0 ? part.trim() : part);
    if (!written) return { text };
    const block = parseBlock(written);
    if (!block) {
      throw refusal(`line ${index + 1}, "${written.slice(0, 60)}", is no address or CIDR range. Mend that line`);
    }
    return { text, entry: formatBlock(block), note: note.join("#").trim() };
  });
}

function writeLines(dataDir: string, lines: Line[]): Promise<void> {
  return writeDataFile(dataDir, allowListPath(dataDir), lines.map(({ text }) => `${text}\n`).join(""));
}
