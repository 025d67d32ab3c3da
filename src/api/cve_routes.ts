import type { Appliance } from "../appliance/mod.ts";
import { codeOf, messageOf, quote } from "../base/mod.ts";
import { type Changes, type CveIndex, findAdvisory } from "../dataset/mod.ts";
import {
  advisoryRecordSchema,
  CVE_FILTER_NAMES,
  cveFilterOf,
  cveListSchema,
  cveQuerySchema,
  cveRecordSchema,
  parseCveId,
  pinQuerySchema,
  type Signal,
} from "../model/mod.ts";
import { liveSnapshot, noData, paging, requirePart, requirePinned } from "./data.ts";
import { invalid, readQuery } from "./input.ts";
import { json, refusal, Refused, type Reply } from "./reply.ts";
import { API_PREFIX, type Call, type Route } from "./route.ts";
import { SANDBOX_PROVENANCE, sandboxData } from "./sandbox.ts";

interface CveData {
  cves: CveIndex;
  changes: Changes;
  lacks?: readonly Signal[];
}

export function cveRoutes(appliance: Appliance): Route[] {
  const common = { method: "GET", needs: "any_key", costsCredit: true } as const;
  return [{
    ...common,
    path: `${API_PREFIX}/cve/:id`,
    operation: {
      id: "getCve",
      summary: "One CVE",
      query: pinQuerySchema,
      answer: cveRecordSchema,
      statuses: [403, 404, 409, 503],
    },
    answer: (call) => getCve(call, dataFor(appliance, call)),
  }, {
    ...common,
    path: `${API_PREFIX}/cve`,
    operation: {
      id: "listCves",
      summary: "CVEs that pass every filter given, highest id first. At least one filter is needed",
      query: cveQuerySchema,
      answer: cveListSchema,
      statuses: [400, 403, 409, 422, 503],
    },
    answer: (call) => listCves(call, dataFor(appliance, call)),
  }, {
    ...common,
    path: `${API_PREFIX}/advisory/:id`,
    needs: "real_key",
    operation: {
      id: "getAdvisory",
      summary: "One advisory that has no CVE",
      query: pinQuerySchema,
      answer: advisoryRecordSchema,
      statuses: [403, 404, 409, 503],
    },
    answer: (call) => getAdvisory(appliance, call),
  }];
}

function dataFor(appliance: Appliance, call: Call): CveData {
  if (call.isSandbox) {
    call.provenance = SANDBOX_PROVENANCE;
    return sandboxData();
  }
  const { dataset, changes, lacks } = liveSnapshot(appliance, call);
  return { cves: requirePart(dataset.cves, "CVE records"), changes, lacks };
}

function getCve(call: Call, { cves, changes }: CveData): Reply {
  requirePinned(call);
  const text = call.params.id!.trim();
  const record = cves.get(text, { tier: call.account.plan.rules, changes });
  if (record) return json(record);
  const id = parseCveId(text);
  if (!id) return refusal(404, "invalid_cve_id", `${quote(text)} is not a CVE id. One looks like CVE-2021-44228.`);
  const where = call.isSandbox
    ? "among the sandbox's demo records. Live data needs a real key"
    : "in the live snapshot";
  return refusal(404, "cve_not_found", `${id} is not ${where}.`);
}

function listCves(call: Call, { cves, changes, lacks }: CveData): Reply {
  const query = readQuery(cveQuerySchema, call.url);
  if (CVE_FILTER_NAMES.every((name) => query[name] === undefined)) {
    return refusal(400, "filter_required", `Give at least one filter: ${CVE_FILTER_NAMES.join(", ")}.`);
  }
  if ((query.cvss_min ?? 0) > (query.cvss_max ?? 10)) throw invalid("cvss_min", "must not be above cvss_max");
  if (lacks?.length) {
    if ((query.cisa_kev || query.kev_added_since) && lacks.includes("kev")) throw noData("KEV entries");
    if (query.epss_min && lacks.includes("epss")) throw noData("EPSS scores");
  }
  requirePinned(call);
  const { offset, limit, envelope } = paging(query.page, query.limit, changes.asOf);
  try {
    return json(cves.list(cveFilterOf(query), { offset, limit, envelope, tier: call.account.plan.rules, changes }));
  } catch (error) {
    throw codeOf(error) === "no_data" ? new Refused(503, "no_data", messageOf(error)) : error;
  }
}

function getAdvisory(appliance: Appliance, call: Call): Reply {
  const products = requirePart(liveSnapshot(appliance, call).dataset.products, "advisories");
  requirePinned(call);
  const id = call.params.id!.trim();
  const advisory = findAdvisory(products, id);
  if (advisory) return json(JSON.stringify(advisory));
  const message = `${quote(id)} is not among the advisories that have no CVE. /cve?q= finds those that have one.`;
  return refusal(404, "advisory_not_found", message);
}
