import { z } from "zod";
import { PLAN_NAMES } from "./plan.ts";
import { ROLES } from "./role.ts";

/** What `GET /key` tells a key of itself. */
export const ownKeySchema = z.object({
  id: z.string(),
  name: z.string(),
  plan: z.enum(PLAN_NAMES),
  role: z.enum(ROLES).nullable(),
  sandbox: z.boolean().describe("It is the published key, which sees only demo records"),
  rules: z.enum(["none", "standard", "pro"]).describe("Which detection rules a CVE's record includes"),
  ip_routes: z.boolean().describe("Whether it may call the IP routes"),
  credits_remaining: z.number().int().nullable().describe("Null for a key that has no balance"),
});
export type OwnKey = z.infer<typeof ownKeySchema>;
