import { stat } from "node:fs/promises";
import { codeOf } from "../base/mod.ts";

/** A text that changes whenever the file is replaced, written, or given other permissions. */
export function fileVersion(file: string): Promise<string> {
  return stat(file).then(
    ({ ino, size, mtimeMs, ctimeMs }) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
    (error) => codeOf(error) ?? "unreadable",
  );
}
