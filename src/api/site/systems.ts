import { z } from "zod";
import { cycloneDxOf } from "../../inventory/mod.ts";
import {
  componentRowSchema,
  componentsQuerySchema,
  fileQuerySchema,
  hasRole,
  type Inventory,
  listOf,
  partQuerySchema,
  slotOfSystem,
  type SystemDetail,
  systemDetailSchema,
  systemNameSchema,
  systemSchema,
  systemsQuerySchema,
  uploadQuerySchema,
} from "../../model/mod.ts";
import { invalid, readQuery } from "../input.ts";
import { JobQueue } from "../queue.ts";
import { json, noContent } from "../reply.ts";
import type { Call, Route } from "../route.ts";
import { inSlot } from "../slots.ts";
import { fileReader } from "../uploaded_inventory.ts";
import { actorOf, readSite, type SiteContext, siteRoute } from "./site_route.ts";

/** Writes take turns, so this lets the next file be read while one is being kept. */
export const UPLOADS_AT_ONCE = 2;

export function systemRoutes(context: SiteContext): Route[] {
  const { site, bodies, keyring } = context;
  const uploads = new JobQueue(UPLOADS_AT_ONCE, "inventories are being uploaded");
  return [
    siteRoute("PUT /systems/:name", {
      role: "upload",
      id: "putSystem",
      summary: "Keep an inventory as one part of a system, in place of what that part held",
      query: uploadQuerySchema.extend(fileQuerySchema.shape),
      body: [z.looseObject({}), "application/octet-stream"],
      answer: systemDetailSchema,
    }, async (call) => {
      const name = systemNameOf(call);
      const system = await inSlot(call, slotOfSystem(name), async () => {
        const { part, tag: tags } = readQuery(uploadQuerySchema, call.url);
        const read = fileReader(call);
        using body = await bodies.readFile(call);
        return await uploads.run(async () => {
          const inventory = await read(body.bytes);
          return await keep(context, call, { name, part, tags, inventory });
        });
      });
      return json(JSON.stringify(system));
    }),
    siteRoute("GET /systems", {
      role: "read",
      id: "listSystems",
      summary: "Kept systems, the most urgent first",
      query: systemsQuerySchema,
      answer: listOf(systemSchema),
    }, async (call) => {
      const [query, reader] = [readQuery(systemsQuerySchema, call.url), await readSite(context, call)];
      return json(JSON.stringify(reader.page(reader.systems(query), query)));
    }),
    siteRoute("GET /systems/:name", {
      role: "read",
      id: "getSystem",
      summary: "One system, with what could not be judged in it",
      answer: systemDetailSchema,
    }, async (call) => json(JSON.stringify((await readSite(context, call)).system(systemNameOf(call))))),
    siteRoute("GET /systems/:name/sbom", {
      role: "read",
      id: "getSystemSbom",
      summary: "What is kept of a system, as CycloneDX",
      query: partQuerySchema,
      answer: z.looseObject({}),
    }, async (call) => {
      const { part } = readQuery(partQuerySchema, call.url);
      const inventory = await (await readSite(context, call)).inventory(systemNameOf(call), part);
      return json(JSON.stringify(cycloneDxOf(inventory, new Date())));
    }),
    siteRoute("DELETE /systems/:name", {
      role: "admin",
      id: "deleteSystem",
      summary: "Remove a system with its history, or one of its parts",
      query: partQuerySchema,
    }, async (call) => {
      const [name, { part }] = [systemNameOf(call), readQuery(partQuerySchema, call.url)];
      const { formerKeyId } = await site.remove(name, { part, actor: actorOf(call) });
      if (formerKeyId) keyring.accountOf(formerKeyId)?.releaseSlot(slotOfSystem(name));
      return noContent();
    }),
    siteRoute("GET /components", {
      role: "read",
      id: "listComponents",
      summary: "Where something is installed, at which versions, with or without a CVE",
      query: componentsQuerySchema,
      answer: listOf(componentRowSchema),
    }, async (call) => {
      const [query, reader] = [readQuery(componentsQuerySchema, call.url), await readSite(context, call)];
      return json(JSON.stringify(reader.page(reader.components(query), query)));
    }),
  ];
}

/** Call it inside the system's slot. A key that may only upload is told of nothing but the part that it sent. */
export async function keep(
  context: SiteContext,
  call: Call,
  upload: { name: string; part: string; tags?: string[]; inventory: Inventory },
): Promise<SystemDetail> {
  const onlyPart = !hasRole(call.account.record.role, "read");
  const { system, formerKeyId } = await context.site.upload(upload, { actor: actorOf(call), onlyPart });
  if (formerKeyId) context.keyring.accountOf(formerKeyId)?.releaseSlot(slotOfSystem(upload.name));
  await readSite(context, call);
  return system;
}

function systemNameOf({ params }: Call): string {
  const { data, error } = systemNameSchema.safeParse(params.name);
  if (error) throw invalid("name", error.issues[0]!.message);
  return data;
}
