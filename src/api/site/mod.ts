/** The routes for what a site keeps. Each needs a role. */
import { codeOf, messageOf } from "../../base/mod.ts";
import { Refused } from "../reply.ts";
import type { Route } from "../route.ts";
import { assetListRoute } from "./asset_list.ts";
import { decisionRoutes } from "./decisions.ts";
import { dependencyTrackRoutes } from "./dependency_track.ts";
import { findingRoutes } from "./findings.ts";
import type { SiteContext } from "./site_route.ts";
import { systemRoutes } from "./systems.ts";
import { vexRoutes } from "./vex.ts";

export { VERSION_ANSWER } from "./dependency_track_shapes.ts";

const STATUS_OF_FAULT: Record<string, number> = {
  system_not_found: 404,
  decision_not_found: 404,
  validation_error: 422,
  invalid_vex: 422,
  site_full: 422,
  no_snapshot: 503,
  systems_unavailable: 503,
  disk_full: 507,
};

export function siteRoutes(context: SiteContext): Route[] {
  const routes = [
    ...systemRoutes(context),
    assetListRoute(context),
    ...findingRoutes(context),
    ...decisionRoutes(context),
    ...vexRoutes(context),
    ...dependencyTrackRoutes(context),
  ];
  return routes.map((route) => ({
    ...route,
    async answer(call) {
      try {
        return await route.answer(call);
      } catch (error) {
        const code = codeOf(error) ?? "";
        throw Object.hasOwn(STATUS_OF_FAULT, code)
          ? new Refused(STATUS_OF_FAULT[code]!, code, messageOf(error))
          : error;
      }
    },
  }));
}
