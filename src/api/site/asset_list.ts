import type { SlotClaim } from "../../access/mod.ts";
import { codeOf, messageOf, paced, RedoubtError, type Work } from "../../base/mod.ts";
import {
  type AssetList,
  assetListOf,
  assetListQuerySchema,
  fileQuerySchema,
  type ImportedSystems,
  importedSystemsSchema,
  slotOfSystem,
  stoppedAt,
} from "../../model/mod.ts";
import { readQuery } from "../input.ts";
import { JobQueue } from "../queue.ts";
import { json } from "../reply.ts";
import type { Call, Route } from "../route.ts";
import { claimSlot, refusingClientFaults } from "../slots.ts";
import { fileReader } from "../uploaded_inventory.ts";
import { actorOf, readSite, type SiteContext, siteRoute } from "./site_route.ts";

const NAMES_SHOWN = 10;

export function assetListRoute(context: SiteContext): Route {
  const imports = new JobQueue(1, "asset lists are being imported");
  const querySchema = assetListQuerySchema.extend(fileQuerySchema.shape);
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
      await keepAll(context, call, { list, part, tags });
      await readSite(context, call);
      const system_names = list.hosts.slice(0, NAMES_SHOWN).map(({ name }) => name);
      const answer: ImportedSystems = { systems: list.hosts.length, system_names, warnings: list.warnings };
      return json(JSON.stringify(answer));
    });
  });
}

/** Every slot is claimed first, so that a key with too few keeps nothing. */
async function keepAll(
  { site, keyring }: SiteContext,
  call: Call,
  { list, ...options }: { list: AssetList; part: string; tags?: string[] },
): Promise<void> {
  const uploads = list.hosts.map((host) => ({ ...host, ...options }));
  const claims: SlotClaim[] = [];
  let kept = 0;
  try {
    await paced(function* (): Work<void> {
      for (const { name } of uploads) {
        claims.push(claimSlot(call, slotOfSystem(name)));
        yield;
      }
    }());
    while (kept < uploads.length) {
      const written = await site.uploadFirst(uploads.slice(kept), { actor: actorOf(call) }).catch((cause) => {
        const message = `${stoppedAt(list, kept)} ${messageOf(cause)}`;
        throw new RedoubtError(codeOf(cause) ?? "import_failed", message, { cause });
      });
      for (const { system, formerKeyId } of written) {
        if (formerKeyId) keyring.accountOf(formerKeyId)?.releaseSlot(slotOfSystem(system.name));
      }
      kept += written.length;
    }
  } finally {
    claims.forEach((claim, at) => claim.settle(at < kept, Date.now()));
  }
}
