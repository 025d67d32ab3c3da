import { z } from "zod";
import { quote } from "../base/mod.ts";
import { Refused } from "./reply.ts";

/** The 422 for a value that the client sent. */
export function invalid(field: string, problem: string): Refused {
  return new Refused(422, "validation_error", `${field} ${problem}.`);
}

/** Checks a body, or the part of it that lies at `path`. A 422 names the first faulty field. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, ...path: PropertyKey[]): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issue = result.error.issues[0]!;
  throw invalid(z.core.toDotPath([...path, ...issue.path]) || "The body", issue.message);
}

const defaults = new Map<z.ZodObject, object>();

/**
 * Reads the parameters that `schema` names, all of which must be optional, and ignores the rest. An empty one counts as
 * absent. Only those that were sent are parsed, which takes a third of the time of parsing the whole.
 */
export function readQuery<Schema extends z.ZodObject>(schema: Schema, url: URL): z.infer<Schema> {
  if (!defaults.has(schema)) defaults.set(schema, schema.parse({}));
  const { shape } = schema;
  const query: Record<string, unknown> = { ...defaults.get(schema) };
  const sent = new Map<string, string>();
  url.searchParams.forEach((raw, name) => {
    const value = raw.trim();
    if (value === "" || !Object.hasOwn(shape, name)) return;
    // Taking either one would silently leave out what the other asks for.
    if ((sent.get(name) ?? value) !== value) throw invalid(name, "takes one value. Send a request for each");
    sent.set(name, value);
    const { data, error } = (shape[name] as z.ZodType).safeParse(value);
    if (error) throw invalid(name, `${error.issues[0]!.message}, not ${quote(value)}`);
    query[name] = data;
  });
  return query as z.infer<Schema>;
}
