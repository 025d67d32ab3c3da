import type { Keyring } from "../access/mod.ts";
import type { Appliance } from "../appliance/mod.ts";
import { hasRole, type OwnKey, ownKeySchema, type Status, statusSchema } from "../model/mod.ts";
import type { Site, SiteReader } from "../systems/mod.ts";
import { provenanceOf } from "./data.ts";
import type { Metrics } from "./metrics.ts";
import { json, type Reply } from "./reply.ts";
import { API_PREFIX, type Call, type Route } from "./route.ts";

export interface Watched {
  appliance: Appliance;
  keyring: Keyring;
  site: Site;
  /** When the certificate in use expires, in milliseconds. */
  certificateExpiry?: () => number;
}

export function statusRoutes({ appliance, keyring, site, certificateExpiry }: Watched, metrics: Metrics): Route[] {
  const currentStatus = async (): Promise<Status> => {
    const status = await appliance.status();
    return { ...status, warnings: [...status.warnings, ...keyring.problems] };
  };
  /** If the site can't be read, a warning in the status says why. */
  const siteFor = ({ account }: Call): Promise<SiteReader | undefined> =>
    account.record.role ? site.read().catch(() => undefined) : Promise.resolve(undefined);
  const common = { method: "GET", needs: "real_key", costsCredit: false } as const;
  return [{
    ...common,
    path: `${API_PREFIX}/status`,
    operation: {
      id: "getStatus",
      summary: "The live snapshot, the age of each source, and recent imports",
      answer: statusSchema,
      statuses: [403],
    },
    async answer(call): Promise<Reply> {
      const status = await currentStatus();
      const served = appliance.current();
      if (served && served.id === status.snapshot?.id) call.provenance = provenanceOf(served, "id");
      const reader = await siteFor(call);
      const systems = reader && { judged_with: reader.judging?.snapshot ?? served?.id ?? null };
      return json(JSON.stringify({ ...status, lacks: served?.lacks.length ? served.lacks : undefined, systems }));
    },
  }, {
    ...common,
    path: `${API_PREFIX}/key`,
    needs: "any_key",
    operation: {
      id: "getKey",
      summary: "The calling key's plan, role and balance",
      answer: ownKeySchema,
      statuses: [],
    },
    answer: (call) => json(JSON.stringify(ownKeyOf(call))),
  }, {
    ...common,
    path: "/metrics",
    async answer(call): Promise<Reply> {
      const status = await currentStatus();
      const reader = hasRole(call.account.record.role, "read") ? await siteFor(call) : undefined;
      const { type, text } = await metrics.scrape({
        status,
        certificateExpiry: certificateExpiry?.(),
        site: reader?.totals(),
      });
      return { status: 200, body: text, headers: { "Content-Type": type } };
    },
  }];
}

function ownKeyOf({ account: { record, plan, creditsLeft }, isSandbox }: Call): OwnKey {
  return {
    id: record.id,
    name: record.name,
    plan: record.plan,
    role: record.role ?? null,
    sandbox: isSandbox,
    rules: plan.rules,
    ip_routes: !isSandbox && plan.feedPage > 0,
    credits_remaining: Number.isFinite(creditsLeft) ? creditsLeft : null,
  };
}
