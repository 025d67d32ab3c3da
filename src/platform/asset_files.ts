import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Reads a file stored beside the bundle: on disk, or in an executable's own file system. */
export function readAsset(name: string): Uint8Array {
  return readFileSync(join(import.meta.dirname!, name));
}
