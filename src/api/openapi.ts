/** The OpenAPI 3.1 document, made from the routes and the schemas that they check with. */
import { z } from "zod";
import {
  cveListItemSchema,
  cveListSchema,
  cveRecordSchema,
  errorSchema,
  feedSchema,
  ipRecordSchema,
  scanResponseSchema,
  statusSchema,
} from "../model/mod.ts";
import { VERSION } from "../platform/mod.ts";
import { json } from "./reply.ts";
import { API_PREFIX, type Content, type Operation, type Route } from "./route.ts";

type Json = Record<string, unknown>;

const PATH_PARAMETER = /:(\w+)/g;

const NAMED = new Map<z.ZodType, string>([
  [cveRecordSchema, "CveRecord"],
  [cveListItemSchema, "CveListItem"],
  [cveListSchema, "CveList"],
  [ipRecordSchema, "IpRecord"],
  [feedSchema, "Feed"],
  [scanResponseSchema, "ScanResult"],
  [statusSchema, "Status"],
  [errorSchema, "Error"],
]);

const STATUSES: Record<number, string> = {
  304: "The client already holds this",
  400: "No filter was given, or the body broke off",
  401: "The key is missing or not valid",
  403: "The key's plan, role, credits or slots do not allow this",
  404: "There is no such record",
  408: "The body came too slowly",
  409: "The pinned snapshot is no longer live, or a blocklist would be empty",
  413: "The body is too large",
  414: "The URL is too long",
  415: "The body is in an encoding that this route does not take",
  422: "A value is not valid",
  429: "Too many requests; see Retry-After",
  503: "No live snapshot holds this kind of data, or the data is damaged",
  507: "The disk is full, and nothing was changed",
};
const EVERYWHERE = [401, 414, 429];

const SNAPSHOT_HEADERS = {
  "X-Snapshot-Id": "The snapshot that the whole answer came from",
  "X-Snapshot-Built-At": "When it was built",
  "X-Snapshot-Stale": "Present, and true, if the data is stale",
};

/** The route that serves the document for `routes` and for itself. */
export function openApiRoute(routes: Route[]): Route {
  let text: string | undefined;
  const route: Route = {
    method: "GET",
    path: `${API_PREFIX}/openapi.json`,
    needs: "any_key",
    costsCredit: false,
    operation: { id: "getOpenApi", summary: "This document", answer: z.looseObject({}), statuses: [] },
    answer: () => json(text ??= JSON.stringify(describeApi([...routes, route]))),
  };
  return route;
}

function describeApi(routes: Route[]): Json {
  const paths: Record<string, Json> = {};
  for (const route of routes) {
    if (!route.operation) continue;
    const path = route.path.slice(API_PREFIX.length).replace(PATH_PARAMETER, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeRoute(route, route.operation) };
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "Redoubt",
      version: VERSION,
      description: "Vulnerability and threat-IP lookups. Later releases may add fields.",
    },
    servers: [{ url: API_PREFIX }],
    security: [{ bearer: [] }],
    paths,
    components: {
      schemas: namedSchemas(),
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        apiKey: { type: "apiKey", in: "header", name: "X-Api-Key" },
        basic: { type: "http", scheme: "basic", description: "Any user name, with the API key as the password" },
      },
    },
  };
}

function describeRoute(route: Route, operation: Operation): Json {
  const { id, summary, query, body, answer, creates, statuses } = operation;
  const inPath = [...route.path.matchAll(PATH_PARAMETER)]
    .map(([, name]) => ({ name, in: "path", required: true, schema: { type: "string" } }));
  const inQuery = Object.entries(query?.shape ?? {})
    .map(([name, schema]) => ({
      name,
      in: "query",
      description: schema.description,
      schema: inline(schema, "output"),
    }));
  const headers = Object.entries({
    ...route.needs !== "any_key" || route.costsCredit ? SNAPSHOT_HEADERS : {},
    ...operation.headers,
  })
    .map(([name, description]) => [name, { description, schema: { type: "string" } }]);
  const success = answer
    ? {
      [creates ? 201 : 200]: {
        description: "Success",
        headers: Object.fromEntries(headers),
        content: contentOf(answer),
      },
    }
    : { 204: { description: "Success" } };
  const others = [...EVERYWHERE, ...statuses]
    .map((
      status,
    ) => [status, { description: STATUSES[status], content: status < 400 ? undefined : contentOf(errorSchema) }]);
  return {
    operationId: id,
    summary,
    security: route.takesBasic
      ? [{ bearer: [] }, { basic: [] }]
      : route.takesApiKeyHeader
      ? [{ bearer: [] }, { apiKey: [] }]
      : undefined,
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: contentOf(body, "input") },
    responses: { ...success, ...Object.fromEntries(others) },
  };
}

function contentOf(content: Content, io: "input" | "output" = "output"): Json {
  return Object.fromEntries((Array.isArray(content) ? content : [content]).map((form) => {
    if (typeof form === "string") return [form, { schema: { type: "string" } }];
    const name = NAMED.get(form);
    return ["application/json", { schema: name ? { $ref: referenceTo(name) } : inline(form, io) }];
  }));
}

function referenceTo(name: string): string {
  return `#/components/schemas/${name}`;
}

function inline(schema: z.ZodType, io: "input" | "output"): Json {
  return embedded(z.toJSONSchema(schema, { io }));
}

/** Taken as input, an object is left open, so that a client made from this document survives an added field. */
function namedSchemas(): Json {
  const registry = z.registry<{ id: string }>();
  for (const [schema, id] of NAMED) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { io: "input", uri: referenceTo });
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, embedded(schema)]));
}

/** A schema without the members that mark it as a document of its own. */
function embedded({ $schema: _schema, $id: _id, ...schema }: Json): Json {
  return schema;
}
