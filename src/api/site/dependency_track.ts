/** The part of Dependency-Track's API that build pipelines use to upload an SBOM and read its findings. */
import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { echoOf, folded, hasRole, MAX_TAGS, slotOfSystem, systemNameSchema } from "../../model/mod.ts";
import type { SiteReader } from "../../systems/mod.ts";
import { invalid, readQuery, validate } from "../input.ts";
import { parseBody } from "../json.ts";
import { JobQueue } from "../queue.ts";
import { json, Refused, type Reply } from "../reply.ts";
import type { Call, Route } from "../route.ts";
import { inSlot } from "../slots.ts";
import { fileReader } from "../uploaded_inventory.ts";
import {
  bomAnswerSchema,
  bomRequestSchema,
  lookupQuerySchema,
  type ProjectFields,
  projectFieldsSchema,
  projectFindingOf,
  projectFindingSchema,
  projectFindingsQuerySchema,
  projectSchema,
  projectUuid,
  systemNameFor,
  tokenAnswerSchema,
} from "./dependency_track_shapes.ts";
import { readSite, type SiteContext, siteRoute } from "./site_route.ts";
import { keep, UPLOADS_AT_ONCE } from "./systems.ts";

interface Bom extends ProjectFields {
  bytes: Uint8Array;
}

export function dependencyTrackRoutes(context: SiteContext): Route[] {
  const uploads = new JobQueue(UPLOADS_AT_ONCE, "SBOMs are being uploaded");
  const upload = (decode: (bytes: Buffer, call: Call) => Bom | Promise<Bom>): Route["answer"] => async (call) => {
    using body = await context.bodies.readFile(call);
    return await uploads.run(async () => keepBom(context, call, await decode(body.bytes, call)));
  };
  const routes: Route[] = [
    siteRoute("PUT /bom", {
      role: "upload",
      id: "putBom",
      summary: "Keep an SBOM that is sent as to Dependency-Track, in base64",
      body: bomRequestSchema,
      answer: bomAnswerSchema,
    }, upload(fromJson)),
    siteRoute("POST /bom", {
      role: "upload",
      id: "postBom",
      summary: "Keep an SBOM that is sent as to Dependency-Track, in a form",
      body: ["multipart/form-data"],
      answer: bomAnswerSchema,
    }, upload(fromForm)),
    ...(["bom", "event"] as const).map((kind) => ({
      ...siteRoute(`GET /${kind}/token/:token`, {
        role: "upload",
        id: `${kind}Token`,
        summary: "Whether an upload is still being judged. None is, once it has been answered",
        answer: tokenAnswerSchema,
      }, () => json(`{"processing":false}`)),
      costsCredit: false,
    })),
    ...projectRoutes(context).map((route) => ({ ...route, orRole: "upload" as const })),
  ];
  return routes.map((route) => ({ ...route, takesApiKeyHeader: true }));
}

function projectRoutes(context: SiteContext): Route[] {
  return [
    siteRoute("GET /project/lookup", {
      role: "read",
      id: "lookUpProject",
      summary: "A system as a project of Dependency-Track's",
      query: lookupQuerySchema,
      answer: projectSchema,
    }, async (call) => {
      const { name, version = "" } = readQuery(lookupQuerySchema, call.url);
      if (!name) throw invalid("name", "is required");
      const reader = await readSite(context, call);
      const system = reader.system(visible(reader, call, systemNameFor(name, version)));
      const [tags, lastBomImport] = [system.tags.map((name) => ({ name })), Date.parse(system.updated_at)];
      return json(JSON.stringify({ uuid: projectUuid(system.name), name, version, active: true, tags, lastBomImport }));
    }),
    siteRoute("GET /finding/project/:uuid", {
      role: "read",
      id: "listProjectFindings",
      summary: "A system's findings, as Dependency-Track gives them",
      query: projectFindingsQuerySchema,
      answer: z.array(projectFindingSchema),
    }, async (call) => {
      const { suppressed } = readQuery(projectFindingsQuerySchema, call.url);
      const reader = await readSite(context, call);
      const system = visible(reader, call, systemWithUuid(reader, call.params.uuid!));
      const rows = (suppressed ? ["open", "triaged"] as const : ["open"] as const)
        .flatMap((state) => [...reader.findings({ system, state }).from(0)]);
      const key = ({ slug, version }: { slug: string; version: string }): string => JSON.stringify([slug, version]);
      const purls = new Map((await reader.inventory(system)).packages.map((pkg) => [key(echoOf(pkg)), pkg.purls[0]]));
      const reply = json(JSON.stringify(rows.map((row) => projectFindingOf(row, purls.get(key(row))))));
      reply.headers["X-Total-Count"] = String(rows.length);
      return reply;
    }),
  ];
}

function fromJson(bytes: Buffer): Bom {
  const { bom, ...fields } = validate(bomRequestSchema, parseBody(bytes));
  return { ...fields, bytes: Buffer.from(bom, "base64") };
}

async function fromForm(bytes: Buffer, { request }: Call): Promise<Bom> {
  const headers = { "content-type": request.headers.get("content-type") ?? "" };
  const form = await new Response(bytes as Uint8Array<ArrayBuffer>, { headers }).formData().catch(() => {
    throw invalid("The body", "must be multipart/form-data. Send JSON with PUT");
  });
  const [bom, second] = form.getAll("bom");
  if (bom === undefined || second !== undefined) throw invalid("bom", "must be given once");
  const fields = validate(projectFieldsSchema, Object.fromEntries(form));
  return { ...fields, bytes: typeof bom === "string" ? Buffer.from(bom) : new Uint8Array(await bom.arrayBuffer()) };
}

async function keepBom(context: SiteContext, call: Call, bom: Bom): Promise<Reply> {
  const { project, projectName, projectVersion, projectTags = [], autoCreate, bytes } = bom;
  if (!project && !projectName) throw invalid("project", "or projectName is required");
  const named = (project && systemWithUuid(await context.site.read(), project)) ||
    (projectName ? systemNameFor(projectName, projectVersion) : project);
  const name = validate(systemNameSchema, named, "projectName");
  await inSlot(call, slotOfSystem(name), async () => {
    const inventory = await fileReader(call)(bytes);
    // Checked last, so that a faulty upload does not tell which systems there are.
    const reader = await context.site.read();
    if (!autoCreate && !reader.has(name)) throw noProject(" Send projectName with autoCreate=true to create it.");
    // An operator's tags choose the decisions that reach a system, so a pipeline only adds to them.
    const all = [...projectTags, ...reader.has(name) ? reader.system(name).tags : []];
    const tags = [...new Map(all.map((tag) => [folded(tag), tag])).values()];
    if (tags.length > MAX_TAGS) throw invalid("projectTags", `would give the system over ${MAX_TAGS} tags`);
    return await keep(context, call, { name, part: "main", tags, inventory });
  });
  return json(JSON.stringify({ token: randomUUID(), projectUuid: projectUuid(name) }));
}

/** A system may also be named after the UUID that its project had in Dependency-Track. */
function systemWithUuid(reader: SiteReader, uuid: string): string | undefined {
  return reader.has(uuid) ? uuid : reader.names.find((name) => projectUuid(name) === uuid.toLowerCase());
}

/** To a key that may only upload, a system that holds anything that it did not send is not there. */
function visible(reader: SiteReader, { account: { record } }: Call, name: string | undefined): string {
  if (name && reader.has(name) && (hasRole(record.role, "read") || reader.isSentBy(name, record.id))) return name;
  throw noProject();
}

function noProject(advice = ""): Refused {
  return new Refused(404, "system_not_found", `The project could not be found.${advice}`);
}
