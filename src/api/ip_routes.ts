import type { Appliance, Served } from "../appliance/mod.ts";
import { codeOf, messageOf, quote } from "../base/mod.ts";
import type { IpView } from "../dataset/mod.ts";
import { blocklistQuerySchema, feedQuerySchema, feedSchema, ipRecordSchema, pinQuerySchema } from "../model/mod.ts";
import { VERSION } from "../platform/mod.ts";
import { Blocklists } from "./blocklists.ts";
import { liveSnapshot, paging, requirePart, requirePinned } from "./data.ts";
import { invalid, readQuery } from "./input.ts";
import { json, refusal, Refused, type Reply, text, unlessHeld } from "./reply.ts";
import { API_PREFIX, type Call, type Route } from "./route.ts";

const ETAG = { ETag: "Send it back in If-None-Match" };

/** The named routes come first: the router takes the first that matches. */
export function ipRoutes(appliance: Appliance): Route[] {
  const common = { method: "GET", needs: "ip_plan", costsCredit: true } as const;
  const blocklists = new Blocklists();
  const live = (call: Call): Served => liveSnapshot(appliance, call, "ipId");
  return [{
    ...common,
    path: `${API_PREFIX}/ip/feed`,
    operation: {
      id: "getFeed",
      summary: "Addresses that are safe to block, the most confident first",
      query: feedQuerySchema,
      answer: feedSchema,
      statuses: [304, 403, 409, 422, 503],
      headers: ETAG,
    },
    answer: (call) => feed(call, live(call)),
  }, {
    ...common,
    path: `${API_PREFIX}/ip/blocklist`,
    takesBasic: true,
    operation: {
      id: "getBlocklist",
      summary: "The whole filtered feed as one file for a firewall",
      query: blocklistQuerySchema,
      answer: ["text/plain", "text/csv"],
      statuses: [304, 403, 409, 422, 503],
      headers: {
        ...ETAG,
        "X-Blocklist-Entries": "Entries in the file",
        "X-Blocklist-Omitted": "Entries that max left out",
      },
    },
    answer: (call) => blocklist(call, live(call), blocklists),
  }, {
    ...common,
    path: `${API_PREFIX}/ip/:ip`,
    operation: {
      id: "getIp",
      summary: "What is known of one address",
      query: pinQuerySchema,
      answer: ipRecordSchema,
      statuses: [403, 404, 409, 422, 503],
    },
    answer: (call) => lookup(call, live(call)),
  }];
}

function ipsOf(served: Served): IpView {
  if (!served.ips && served.dataset.ips) {
    const message = "The site's allow list cannot be read, and without it no addresses are served. " +
      'Mend allow-list.txt in the data directory; "redoubt status" gives the cause.';
    throw new Refused(503, "allow_list_unreadable", message);
  }
  return requirePart(served.ips, "threat addresses");
}

function lookup(call: Call, served: Served): Reply {
  const address = call.params.ip!;
  const found = ipsOf(served).lookup(address);
  const error = typeof found === "object" && "error" in found ? found.error : undefined;
  if (error === "malformed") throw invalid("ip", `must be an IPv4 or IPv6 address, not ${quote(address)}`);
  requirePinned(call);
  if (typeof found === "string" || found instanceof Uint8Array) return json(found);
  return refusal(404, "ip_not_found", `${address} is in none of the live snapshot's lists.`);
}

function feed(call: Call, served: Served): Reply {
  const ips = ipsOf(served);
  const query = readQuery(feedQuerySchema, call.url);
  requirePinned(call);
  const { threat_type: threatType, min_confidence: minConfidence, include_ranges: includeRanges, page } = query;
  const limit = Math.min(query.limit ?? Infinity, call.account.plan.feedPage);
  const { asOf } = served.changes;
  // All that decides the page's bytes, which is far cheaper than a hash of them.
  const etag = `"${[served.ipId, asOf, VERSION, threatType, minConfidence, includeRanges, page, limit].join("/")}"`;
  return unlessHeld(call.request, etag, () => {
    const { envelope, ...range } = paging(page, limit, asOf);
    return json(ips.feed({ threatType, minConfidence, includeRanges }, range, envelope));
  });
}

async function blocklist(call: Call, served: Served, blocklists: Blocklists): Promise<Reply> {
  const ips = ipsOf(served);
  const { format, family, merge, max, ...query } = readQuery(blocklistQuerySchema, call.url);
  requirePinned(call);
  const file = await blocklists.get(served.ipId, ips, {
    format,
    family,
    merge,
    max,
    threatType: query.threat_type,
    minConfidence: query.min_confidence,
    includeRanges: query.include_ranges,
    setName: query.set_name,
    allowEmpty: query.allow_empty,
  }).finally(served.hold()).catch((error) => {
    throw codeOf(error) === "empty_blocklist" ? new Refused(409, "empty_blocklist", messageOf(error)) : error;
  });
  const type = format === "csv" ? "text/csv" : "text/plain";
  const reply = unlessHeld(call.request, `"${served.ipId}/${file.digest}"`, () => text(file.body, type));
  reply.headers["X-Blocklist-Entries"] = String(file.entries);
  reply.headers["X-Blocklist-Omitted"] = String(file.omitted);
  return reply;
}
