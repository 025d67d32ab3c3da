/** What a server does for the site between requests: judging after a swap, and passing events on. */
import { type Log, messageOf, poll } from "../base/mod.ts";
import { type Connection, request, statusError } from "../io/mod.ts";
import type { SiteEvent } from "../model/mod.ts";
import type { Site } from "./site.ts";

const LOOK_MS = 200;
const BATCH = 100;
const RETRY_MS = { first: 1000, most: 60_000 };
const STALL_MS = 15_000;

export interface UpkeepOptions {
  log: Log;
  /** Where each event is posted. */
  notify?: { url: URL } & Pick<Connection, "ca">;
  /** Shows a standing problem in `status`, until it is set to undefined. */
  setWarning(topic: string, message: string | undefined): void;
}

/** Runs until the returned function is called. */
export function keepUp(site: Site, { log, notify, setWarning }: UpkeepOptions): () => Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  const repeat = (topic: string, failure: string, step: () => Promise<void>): Promise<void> => {
    let retry = { at: 0, afterMs: RETRY_MS.first };
    const look = async (): Promise<void> => {
      if (performance.now() < retry.at) return;
      await step();
      retry = { at: 0, afterMs: RETRY_MS.first };
      setWarning(topic, undefined);
    };
    const onError = (error: unknown): void => {
      const message = `${failure}: ${messageOf(error)}`;
      if (retry.at === 0) log("error", message);
      setWarning(topic, message);
      retry = { at: performance.now() + retry.afterMs, afterMs: Math.min(2 * retry.afterMs, RETRY_MS.most) };
    };
    return poll(look, { everyMs: LOOK_MS, signal, onError });
  };
  const toLog = (event: SiteEvent): void => log("info", "event", { event });
  const post = async (event: SiteEvent): Promise<void> => {
    const message = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(event),
    } as const;
    const response = await request(notify!.url, { ...message, ca: notify!.ca, stallMs: STALL_MS, signal });
    if (response.status >= 300) throw statusError(response);
    response.discard();
  };
  const loops = [
    repeat("judging", "Cannot judge the kept systems, so their findings may be out of date", () => site.catchUp()),
    repeat("event log", "Cannot log events", delivery(site, { reader: "log", send: toLog })),
    notify &&
    repeat("notify", "Cannot deliver events, and will try again", delivery(site, { reader: "notify", send: post })),
  ];
  return async () => {
    stop.abort();
    await Promise.all(loops);
  };
}

/** Sends events in order. A reader's place moves only after a send, so each arrives at least once. */
function delivery(
  site: Site,
  { reader, send }: { reader: string; send: (event: SiteEvent) => void | Promise<void> },
): () => Promise<void> {
  let deliveredAsOf = "";
  return async () => {
    const { asOf } = await site.read();
    if (asOf === deliveredAsOf) return;
    for (let after = await site.events.placeOf(reader);;) {
      const { data } = await site.events.read({ after, order: "oldest", limit: BATCH, page: 1 });
      if (data.length === 0) break;
      const start = after;
      try {
        for (const event of data) {
          await send(event);
          after = event.sequence;
        }
      } finally {
        if (after > start) await site.events.setPlace(reader, after);
      }
    }
    deliveredAsOf = asOf;
  };
}
