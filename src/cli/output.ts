/** Where commands' results go. A result that cannot be written whole is a failure, and leaves no half behind. */
import { Buffer } from "node:buffer";
import { fstatSync, ftruncateSync, writeSync } from "node:fs";
import { chmod, lstat, open, realpath, stat } from "node:fs/promises";
import process from "node:process";
import type { Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { codeOf, isFullDisk, messageOf, RedoubtError } from "../base/mod.ts";
import { replaceFile } from "../io/mod.ts";
import { nonBlockingStderr } from "../platform/mod.ts";

const LOG_DRAIN_MS = 2000;

let log: Writable | undefined;

type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

function writeFailure(target: string, cause: unknown): RedoubtError {
  // The system's message ends with the call and its path, which may be that of a temporary file.
  const reason = isFullDisk(cause) ? "no space is left on the device" : messageOf(cause).replace(/, \w+( '.*)?$/, "");
  return new RedoubtError("write_failed", `Cannot write ${target}: ${reason}.`, { cause });
}

/**
 * Writes the file that `--out` names, atomically. A file that is there keeps its permissions unless `mode` is given,
 * a link stays a link, and a pipe or device is written to, not replaced.
 */
export async function writeOutputFile(
  file: string,
  content: Content,
  { mode }: { mode?: number } = {},
): Promise<void> {
  try {
    const existing = await stat(file).catch(() => undefined);
    if (existing && !existing.isFile()) return await writeContent(file, content, { flag: "w" });
    const isLink = existing && (await lstat(file)).isSymbolicLink();
    await replaceFile(isLink ? await realpath(file) : file, async (partial) => {
      await writeContent(partial, content, { flag: "wx", mode });
      if (existing && mode === undefined) await chmod(partial, existing.mode);
    });
  } catch (cause) {
    throw cause instanceof RedoubtError ? cause : writeFailure(`"${file}"`, cause);
  }
}

/** Standard error for a server's log. A reader that stalls holds up neither the server nor, for long, its exit. */
export function openLog(): Writable {
  return log ??= nonBlockingStderr();
}

/** Only `end` waits for a slow pipe on every runtime: on Bun an empty write calls back with output still queued. */
function ended(stream: Writable): Promise<void> {
  return new Promise((resolve) => stream.end(resolve));
}

/** Bun's `writeFile` takes an iterable too, but can report success when a piece of it was not written. */
async function writeContent(
  file: string,
  content: Content,
  { flag, mode }: { flag: string; mode?: number },
): Promise<void> {
  const handle = await open(file, flag, mode);
  try {
    const pieces = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
    for await (const piece of pieces) await handle.writeFile(piece);
  } finally {
    await handle.close();
  }
}

/**
 * Makes `process.stdout.write` throw when a file or device refuses the bytes, so that the command stops there. The
 * returned function waits for both streams to drain, and tells whether a write failed that could not throw.
 */
export function watchStandardStreams(): () => Promise<boolean> {
  let failed = false;
  const drainOutput = watch(process.stdout, (cause, canThrow) => {
    const failure = writeFailure("standard output", cause);
    if (canThrow) throw failure;
    if (!failed) process.stderr.write(`${failure.message}\n`);
    failed = true;
  });
  // Standard error never throws: a full log disk must not stop a server or an import halfway.
  const drainErrors = watch(process.stderr, () => failed = true);
  return async () => {
    const drained = drainOutput().then(() => log && log !== process.stderr ? ended(log) : drainErrors());
    await (log ? Promise.race([drained, setTimeout(LOG_DRAIN_MS)]) : drained);
    return failed;
  };
}

/** Returns a function that waits until all is written. */
function watch(
  stream: NodeJS.WriteStream & { fd: number },
  onFailure: (cause: unknown, canThrow: boolean) => void,
): () => Promise<void> {
  const stats = fstatSync(stream.fd);
  if (stream.isTTY || stats.isFIFO() || stats.isSocket()) {
    // A reader that leaves early, as `head` does, is no failure.
    stream.on("error", (error) => codeOf(error) === "EPIPE" || onFailure(error, false));
    return () => ended(stream);
  }
  // The runtimes' own streams report a failed write to a file late (Bun), or never finish after one (Deno).
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    try {
      writeWhole(stream.fd, typeof chunk === "string" ? Buffer.from(chunk) : chunk);
    } catch (cause) {
      onFailure(cause, true);
    }
    const callback = rest.at(-1);
    if (typeof callback === "function") queueMicrotask(() => callback());
    return true;
  };
  return () => Promise.resolve();
}

/** Takes back what a failed write left in a file: a list that ends in half an address names another address. */
function writeWhole(fd: number, bytes: Uint8Array): void {
  const before = fstatSync(fd);
  try {
    for (let written = 0; written < bytes.length;) written += writeSync(fd, bytes, written);
  } catch (error) {
    if (before.isFile()) truncateTo(fd, before.size);
    throw error;
  }
}

/** Deno keeps some refused bytes in a buffer, and would write them at exit. A write that succeeds has emptied it. */
function truncateTo(fd: number, size: number): void {
  for (let isFlushed = false; fstatSync(fd).size > size;) {
    ftruncateSync(fd, size);
    try {
      isFlushed ||= writeSync(fd, "\n") > 0;
    } catch {
      // What did get written goes in the next round.
    }
  }
}
