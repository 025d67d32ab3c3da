import { closeSync, existsSync, openSync } from "node:fs";

/**
 * Makes an empty file for libSQL, which would let everyone read one that it created, and gives its journal the mode of
 * the file. False if it was there already.
 */
export function createOwnerOnly(file: string): boolean {
  // Closing any descriptor of a file drops the process's locks on it, so one that exists is not opened here.
  if (existsSync(file)) return false;
  closeSync(openSync(file, "a", 0o600));
  return true;
}
