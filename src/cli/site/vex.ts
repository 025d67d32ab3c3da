/** VEX files, for `decision import` and `scan --vex`. */
import { createReadStream } from "node:fs";
import process from "node:process";
import { codeOf, messageOf, quote, RedoubtError } from "../../base/mod.ts";
import { readAtMost } from "../../io/mod.ts";
import { MAX_VEX_BYTES } from "../../triage/mod.ts";

/** Gives a file's bytes to `read`. Its errors about them name the file. */
export async function withVexFile<T>(file: string, read: (bytes: Uint8Array) => Promise<T>): Promise<T> {
  const failure = (cause: unknown): RedoubtError =>
    new RedoubtError("invalid_vex", `Cannot read the VEX file ${quote(file)}: ${messageOf(cause)}`, { cause });
  const tooLarge = (): Error => new Error(`It is over ${MAX_VEX_BYTES >> 20} MiB. Split it.`);
  const bytes = await readAtMost(file === "-" ? process.stdin : createReadStream(file), MAX_VEX_BYTES, tooLarge)
    .catch((cause) => Promise.reject(failure(cause)));
  return await read(bytes).catch((cause) => Promise.reject(codeOf(cause) === "invalid_vex" ? failure(cause) : cause));
}
