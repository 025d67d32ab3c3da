import type { z } from "zod";
import type { Account } from "../access/mod.ts";
import type { Role } from "../model/mod.ts";
import type { Reply } from "./reply.ts";

export const API_PREFIX = "/api/v1";

/** The snapshot that an answer came from, for its headers. */
export interface Provenance {
  id: string;
  builtAt: string;
  staleAt: number;
}

/** One request from a known key. */
export interface Call {
  readonly request: Request;
  readonly url: URL;
  readonly params: Record<string, string | undefined>;
  readonly account: Account;
  readonly isSandbox: boolean;
  /** Set by the route once it has chosen its data. */
  provenance?: Provenance;
}

/** The forms that a body can take: JSON of a schema, or a media type such as `text/csv`. */
export type Content = z.ZodType | (z.ZodType | string)[];

/** What the OpenAPI document says of a route. */
export interface Operation {
  id: string;
  summary: string;
  query?: z.ZodObject;
  body?: Content;
  /** The body of a success. With none, the answer is 204. */
  answer?: Content;
  /** Whether a success is 201 and not 200. */
  creates?: boolean;
  /** Statuses besides success and those that every route can give. */
  statuses: number[];
  headers?: Record<string, string>;
}

/** Who may call a route, and at what cost. */
export interface Access {
  /** In Oak's notation. It is also the route's label in logs and metrics. */
  path: string;
  /** Any key, any but the sandbox's, or a plan with the IP routes. */
  needs: "any_key" | "real_key" | "ip_plan";
  /** What the key's role must include, for a route about the site's own systems. */
  role?: Role;
  /** A role that also passes. The route itself limits what that sees. */
  orRole?: Role;
  costsCredit: boolean;
  /** Whether the key may also come as the password of HTTP Basic. */
  takesBasic?: boolean;
  /** Whether it may also come in `X-Api-Key`, as Dependency-Track's clients send it. */
  takesApiKeyHeader?: boolean;
}

/** A route that needs a key. The router, the access checks and the OpenAPI document all come from these. */
export interface Route extends Access {
  method: "GET" | "POST" | "PUT" | "DELETE";
  operation?: Operation;
  /** A route that answers without awaiting needs no hold on its snapshot. */
  answer(call: Call): Reply | Promise<Reply>;
}
