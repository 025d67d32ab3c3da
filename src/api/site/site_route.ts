/** What the site's routes share. */
import type { Keyring } from "../../access/mod.ts";
import type { Appliance } from "../../appliance/mod.ts";
import type { Role } from "../../model/mod.ts";
import type { Actor, Site, SiteReader } from "../../systems/mod.ts";
import type { BodyReader } from "../body.ts";
import { provenanceOf } from "../data.ts";
import { API_PREFIX, type Call, type Operation, type Route } from "../route.ts";

export interface SiteContext {
  site: Site;
  appliance: Appliance;
  keyring: Keyring;
  bodies: BodyReader;
}

const WRITE_STATUSES = [400, 408, 413, 415, 507];

/** `target` is a method and a path under the API's prefix, such as `GET /systems`. Only an upload costs a credit. */
export function siteRoute(
  target: `${Route["method"]} /${string}`,
  { role, ...operation }: Omit<Operation, "statuses"> & { role: Role },
  answer: Route["answer"],
): Route {
  const [method, path] = target.split(" ") as [Route["method"], string];
  const statuses = [403, 404, 422, 503, ...method === "GET" ? [] : WRITE_STATUSES];
  const access = { path: API_PREFIX + path, needs: "real_key", role, costsCredit: role === "upload" } as const;
  return { ...access, method, operation: { ...operation, statuses }, answer };
}

/** The site, with the snapshot that it was last judged with noted as the source of this call's answer. */
export async function readSite({ site, appliance }: SiteContext, call: Call): Promise<SiteReader> {
  const reader = await site.read();
  const [served, { judging }] = [appliance.current(), reader];
  if (served && served.id === (judging?.snapshot ?? served.id)) call.provenance = provenanceOf(served, "id");
  else if (judging) call.provenance = { id: judging.snapshot, builtAt: judging.builtAt, staleAt: Infinity };
  return reader;
}

export function actorOf({ account: { record } }: Call): Actor {
  return { name: record.name || record.id, keyId: record.id };
}
