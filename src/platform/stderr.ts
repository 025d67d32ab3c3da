import { fstatSync } from "node:fs";
import process from "node:process";
import { Writable } from "node:stream";
import { runtimeName } from "./self.ts";

/** Standard error as a stream that never blocks. Deno's own stops the whole program while a pipe is full. */
export function nonBlockingStderr(): Writable {
  if (runtimeName() !== "deno" || fstatSync(2).isFile()) return process.stderr;
  const writeAll = async (bytes: Uint8Array): Promise<void> => {
    for (let written = 0; written < bytes.length;) written += await Deno.stderr.write(bytes.subarray(written));
  };
  // A reader that has left is no failure.
  return new Writable({ write: (bytes, _encoding, done) => void writeAll(bytes).catch(() => {}).then(() => done()) });
}
