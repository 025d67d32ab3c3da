import { z } from "zod";
import { cveListItemSchema } from "./cve.ts";
import { ipRecordSchema } from "./ip.ts";

export const errorSchema = z.object({
  message: z.string(),
  detail: z.string().describe("The same text as message"),
  code: z.string().regex(/^[a-z]+(_[a-z]+)*$/).describe("Stable, for programs"),
});

export const pagingShape = {
  total: z.number().int().describe("Matching rows in all pages"),
  count: z.number().int().describe("The same as total"),
  page: z.number().int(),
  limit: z.number().int(),
  total_pages: z.number().int(),
  as_of: z.string().describe("When this appliance began to serve the snapshot; send it as the next changed_since"),
};

export const cveListSchema = z.object({ data: z.array(cveListItemSchema), ...pagingShape });
export const feedSchema = z.object({ data: z.array(ipRecordSchema), ...pagingShape });
