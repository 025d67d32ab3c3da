import { existsSync } from "node:fs";
import { eventsQuerySchema, type Overview, type SiteEvent } from "../../model/mod.ts";
import { siteFiles } from "../../systems/mod.ts";
import { openSite } from "./open.ts";

/** The most of one swap's events that are looked through. They come the most urgent first. */
const MOST_EVENTS = 100_000;

export interface SwapNews {
  /** The digest of the last swap, and its events about single flaws. */
  events: SiteEvent[];
  overview: Omit<Overview, "trend">;
}

/** Judges the kept systems with the snapshot that has just gone live. Undefined if there are none. */
export async function newsOfSwap(data: string): Promise<SwapNews | undefined> {
  const { database, marker } = siteFiles(data);
  if (!existsSync(database) && !existsSync(marker)) return undefined;
  await using opened = await openSite(data);
  const { site } = opened;
  const overview = (await site.read()).totals();
  if (overview.systems === 0) return undefined;
  const query = eventsQuerySchema.parse({});
  const { data: [digest, earlier] } = await site.events.read({
    ...query,
    type: "snapshot.digest",
    order: "newest",
    limit: 2,
  });
  const isOfLive = (event: SiteEvent): boolean => "snapshot" in event && event.snapshot === overview.judged_with;
  if (!digest || !isOfLive(digest)) return { events: [], overview };
  const since = await site.events.read({ ...query, after: earlier?.sequence ?? 0, limit: MOST_EVENTS });
  return {
    events: [digest, ...since.data.filter((event) => isOfLive(event) && event.type !== "snapshot.digest")],
    overview,
  };
}
