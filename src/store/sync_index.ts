import { z } from "zod";
import { RedoubtError } from "../base/mod.ts";
import { tryParseJson } from "../io/mod.ts";
import { manifestSchema } from "../model/mod.ts";

/** The list of a published folder's files. It is not signed: it only says what is worth downloading. */
export const INDEX_FILE = "index.json";
export const INDEX_FORMAT = 1;

const entrySchema = manifestSchema.pick({ name: true, sequence: true, content_digest: true, base: true }).extend({
  // A bare name, which can lead neither out of the folder nor to another host.
  file: z.string().regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$/),
  size: z.number().int().positive(),
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
});
export type IndexEntry = z.infer<typeof entrySchema>;

const indexSchema = z.object({ format: z.number().int().positive(), files: z.unknown().optional() });

export interface Index {
  entries: IndexEntry[];
  /** How many entries were malformed. They spoil no other. */
  unreadable: number;
}

/** Reads an index. The error's message is a clause, for the caller to say where the index came from. */
export function parseIndex(text: string): Index {
  const index = indexSchema.safeParse(tryParseJson(text)).data;
  if (index && index.format > INDEX_FORMAT) {
    throw new RedoubtError(
      "newer_format",
      `its ${INDEX_FILE} is of format ${index.format}, which needs a newer Redoubt`,
    );
  }
  if (!Array.isArray(index?.files)) {
    throw new RedoubtError("bad_index", `its ${INDEX_FILE} is not one that "redoubt snapshot publish" wrote`);
  }
  const entries = index.files.flatMap((entry) => entrySchema.safeParse(entry).data ?? []);
  return { entries, unreadable: index.files.length - entries.length };
}

interface Route {
  first: IndexEntry;
  /** The sequence that it ends at. */
  reaches: number;
  fullFiles: number;
  steps: number;
}

/**
 * The file to import next on the way to the highest sequence that `entries` can reach from the live content: by deltas
 * alone if there is such a chain, and then in the fewest steps.
 */
export function nextStep(entries: IndexEntry[], liveDigest: string | undefined): IndexEntry | undefined {
  const routesTo = new Map<string, Route[]>();
  for (const entry of entries.toSorted((a, b) => a.sequence - b.sequence)) {
    const { base, sequence: reaches, content_digest: digest } = entry;
    const before = base && best(routesTo.get(base.content_digest)?.filter((route) => route.reaches < reaches) ?? []);
    const route = !base || base.content_digest === liveDigest
      ? { first: entry, reaches, fullFiles: base ? 0 : 1, steps: 1 }
      : before && { ...before, reaches, steps: before.steps + 1 };
    if (route) routesTo.set(digest, [...routesTo.get(digest) ?? [], route]);
  }
  const routes = [...routesTo.values()].flat();
  const highest = Math.max(...routes.map((route) => route.reaches));
  return best(routes.filter((route) => route.reaches === highest))?.first;
}

function best(routes: Route[]): Route | undefined {
  return routes.toSorted((a, b) => a.fullFiles - b.fullFiles || a.steps - b.steps)[0];
}
