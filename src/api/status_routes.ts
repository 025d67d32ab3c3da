import type { Keyring } from "../access/mod.ts";
import type { Appliance } from "../appliance/mod.ts";
import { type Status, statusSchema } from "../model/mod.ts";
import { provenanceOf } from "./data.ts";
import type { Metrics } from "./metrics.ts";
import { json, type Reply } from "./reply.ts";
import { API_PREFIX, type Route } from "./route.ts";

export interface Watched {
  appliance: Appliance;
  keyring: Keyring;
  /** When the certificate in use expires, in milliseconds. */
  certificateExpiry?: () => number;
}

export function statusRoutes({ appliance, keyring, certificateExpiry }: Watched, metrics: Metrics): Route[] {
  const currentStatus = async (): Promise<Status> => {
    const status = await appliance.status();
    return { ...status, warnings: [...status.warnings, ...keyring.problems] };
  };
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
      return json(JSON.stringify(status));
    },
  }, {
    ...common,
    path: "/metrics",
    async answer(): Promise<Reply> {
      const status = await currentStatus();
      const { type, text } = await metrics.scrape({ status, certificateExpiry: certificateExpiry?.() });
      return { status: 200, body: text, headers: { "Content-Type": type } };
    },
  }];
}
