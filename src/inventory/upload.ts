/** Reads an uploaded file without holding up a server: all but small texts go to a process of their own. */
import { Buffer } from "node:buffer";
import { codeOf, messageOf, Pacer, RedoubtError } from "../base/mod.ts";
import { decompressorFor, startChild } from "../io/mod.ts";
import type { Inventory, Package } from "../model/mod.ts";
import { selfCommand, VERSION } from "../platform/mod.ts";
import { invalid } from "./errors.ts";
import { type FileOptions, readInventory, requireComponents } from "./file.ts";

/** Any parser reads this much in some tens of milliseconds, which is less than a process takes to start. */
const SMALL_BYTES = 128 << 10;
const TIME_LIMIT_S = 60;
/** Both sides send their data in lines that take little time each. */
const [BYTES_A_LINE, PACKAGES_A_LINE] = [3 << 18, 500];

export interface UploadOptions extends FileOptions {
  maxComponents: number;
}

type Message = { packages: Package[] } | { inventory: Inventory } | { code: string; message: string };

/** Whether it is read in this process. An archive may unpack to any size; a ZIP or tar has zeros in its header. */
export function isSmallText(bytes: Uint8Array): boolean {
  return bytes.length <= SMALL_BYTES && !bytes.subarray(0, 512).includes(0) &&
    !decompressorFor(bytes);
}

/** An inventory with at least one package. What is wrong with the file is a RedoubtError, in the words of `scan`. */
export async function readUpload(bytes: Uint8Array, options: UploadOptions): Promise<Inventory> {
  if (!isSmallText(bytes)) return await readInChild(bytes, options);
  // A copy, because a name that was cut from the file would keep all of it in memory for as long as the name is cached.
  return JSON.parse(JSON.stringify(await readHere(bytes, options)));
}

async function readHere(bytes: Uint8Array, { maxComponents, ...options }: UploadOptions): Promise<Inventory> {
  const inventory = await readInventory(bytes, options);
  requireComponents(inventory);
  const count = inventory.packages.length + inventory.unread.length;
  if (count <= maxComponents) return inventory;
  throw invalid(
    `It has ${count} components, and an upload may hold at most ${maxComponents}. Split it, or use "redoubt scan --server".`,
  );
}

async function readInChild(bytes: Uint8Array, options: UploadOptions): Promise<Inventory> {
  const packages: Package[] = [];
  let last: Exclude<Message, { packages: Package[] }> | undefined;
  const signal = AbortSignal.timeout(TIME_LIMIT_S * 1000);
  const lines: string[] = [];
  const child = startChild(selfCommand(["upload-worker", VERSION]), { signal, onLine: (line) => lines.push(line) });
  const pacer = new Pacer();
  child.send(JSON.stringify(options));
  for (let at = 0; at < bytes.length; at += BYTES_A_LINE) {
    child.send(Buffer.from(bytes.subarray(at, at + BYTES_A_LINE)).toString("base64"));
    if (pacer.isDue) await pacer.pause();
  }
  child.send("");
  const failure = await child.ended;
  if (failure && signal.aborted) throw invalid(`It could not be read within ${TIME_LIMIT_S} s. Split it.`);
  if (failure) throw new Error(`The process that reads uploads ${failure.how}. ${failure.lastError}`);
  for (const line of lines) {
    const message = JSON.parse(line) as Message;
    if ("packages" in message) packages.push(...message.packages);
    else last = message;
    if (pacer.isDue) await pacer.pause();
  }
  if ("code" in last!) throw new RedoubtError(last.code, last.message);
  return { ...last!.inventory, packages };
}

/** The child's side: takes the lines that {@link readInChild} sent, and gives those to print. */
export async function* answerUpload(version: string, lines: AsyncIterable<string>): AsyncGenerator<string> {
  if (version !== VERSION) throw new Error("Redoubt was upgraded while this server ran. Restart the server.");
  let options: UploadOptions | undefined;
  const chunks: Buffer[] = [];
  for await (const line of lines) {
    if (line === "") break;
    if (options) chunks.push(Buffer.from(line, "base64"));
    else options = JSON.parse(line) as UploadOptions;
  }
  const print = (message: Message): string => `${JSON.stringify(message)}\n`;
  try {
    const inventory = await readHere(Buffer.concat(chunks), options!);
    for (let at = 0; at < inventory.packages.length; at += PACKAGES_A_LINE) {
      yield print({ packages: inventory.packages.slice(at, at + PACKAGES_A_LINE) });
    }
    yield print({ inventory: { ...inventory, packages: [] } });
  } catch (error) {
    if (!(error instanceof RedoubtError)) throw error;
    yield print({ code: codeOf(error)!, message: messageOf(error) });
  }
}
