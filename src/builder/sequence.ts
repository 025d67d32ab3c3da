import { readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { codeOf, RedoubtError } from "../base/mod.ts";
import { replaceFile } from "../io/mod.ts";
import { readManifest } from "../snapshot/mod.ts";

const counterSchema = z.object({ format: z.literal(1), last: z.record(z.string(), z.number().int()) });

/** The last sequence is kept beside the signing key, because snapshots are carried away and the key stays. */
function counterFile(keyFile: string): string {
  return `${keyFile}.sequence`;
}

async function readCounters(keyFile: string): Promise<Map<string, number>> {
  const file = counterFile(keyFile);
  try {
    return new Map(Object.entries(counterSchema.parse(JSON.parse(await readFile(file, "utf8"))).last));
  } catch (cause) {
    if (codeOf(cause) === "ENOENT") return new Map();
    const message = `Cannot read the last sequence from "${file}". Remove that file and give --sequence.`;
    throw new RedoubtError("bad_sequence", message, { cause });
  }
}

/** One more than the highest sequence of this dataset that the key has signed, or that lies beside `out` or in `base`. */
export async function nextSequence(
  name: string,
  { keyFile, out, base }: { keyFile: string; out: string; base?: string },
): Promise<number> {
  const neighbours = (await readdir(dirname(out)).catch(() => [])).filter((file) => file.endsWith(".snapshot.zip"));
  let last = (await readCounters(keyFile)).get(name) ?? 0;
  for (const file of [out, ...base ? [base] : [], ...neighbours.map((file) => join(dirname(out), file))]) {
    const manifest = await readManifest(file).catch(() => undefined);
    if (manifest?.name === name) last = Math.max(last, manifest.sequence);
  }
  return last + 1;
}

/** Keeps the sequence just used, even a lower one, so that a mistyped huge sequence can be left behind. */
export async function rememberSequence(keyFile: string, built: { name: string; sequence: number }): Promise<void> {
  const last = Object.fromEntries((await readCounters(keyFile)).set(built.name, built.sequence));
  await replaceFile(counterFile(keyFile), (partial) => writeFile(partial, JSON.stringify({ format: 1, last }) + "\n"));
}
