import { codeOf, messageOf, RedoubtError } from "../../base/mod.ts";
import {
  assetListOf,
  fileQuerySchema,
  type ImportedSystems,
  importedSystemsSchema,
  slotOfSystem,
  stoppedAt,
  uploadQuerySchema,
} from "../../model/mod.ts";
import { readQuery } from "../input.ts";
import { JobQueue } from "../queue.ts";
import { json, Refused } from "../reply.ts";
import type { Route } from "../route.ts";
import { inSlot, refusingClientFaults } from "../slots.ts";
import { fileReader } from "../uploaded_inventory.ts";
import { type SiteContext, siteRoute } from "./site_route.ts";
import { keep } from "./systems.ts";

const NAMES_SHOWN = 10;

export function assetListRoute(context: SiteContext): Route {
  const imports = new JobQueue(1, "asset lists are being imported");
  const querySchema = uploadQuerySchema.extend(fileQuerySchema.shape);
  return siteRoute("POST /systems", {
    role: "upload",
    id: "importSystems",
    summary: "Keep each host of an asset list as a system",
    query: querySchema,
    body: ["text/csv", "application/octet-stream"],
    answer: importedSystemsSchema,
  }, async (call) => {
    const { part, tag: tags, filename = "the list" } = readQuery(querySchema, call.url);
    const read = fileReader(call);
    using body = await context.bodies.readFile(call);
    return await imports.run(async () => {
      const list = await refusingClientFaults(async () => assetListOf(await read(body.bytes), filename));
      for (const [at, host] of list.hosts.entries()) {
        await inSlot(call, slotOfSystem(host.name), () => keep(context, call, { ...host, part, tags })).catch(
          (cause) => {
            const message = `${stoppedAt(list, at)} ${messageOf(cause)}`;
            throw cause instanceof Refused
              ? new Refused(cause.reply.status, cause.reply.code!, message)
              : new RedoubtError(codeOf(cause) ?? "import_failed", message, { cause });
          },
        );
      }
      const system_names = list.hosts.slice(0, NAMES_SHOWN).map(({ name }) => name);
      const answer: ImportedSystems = { systems: list.hosts.length, system_names, warnings: list.warnings };
      return json(JSON.stringify(answer));
    });
  });
}
