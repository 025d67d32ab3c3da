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
 * absent. One whose schema is an array may be repeated. Only those that were sent are parsed, which takes a third of
 * the time of parsing the whole.
 */
export function readQuery<Schema extends z.ZodObject>(schema: Schema, url: URL): z.infer<Schema> {
  if (!defaults.has(schema)) defaults.set(schema, schema.parse({}));
  const { shape } = schema;
  const query: Record<string, unknown> = { ...defaults.get(schema) };
  const sent = new Map<string, string[]>();
  url.searchParams.forEach((raw, name) => {
    const value = raw.trim();
    if (value === "" || !Object.hasOwn(shape, name)) return;
    const values = sent.get(name);
    if (!values) sent.set(name, [value]);
    else if (!values.includes(value)) values.push(value);
  });
  for (const [name, values] of sent) {
    const isList = takesList(shape[name]);
    // Taking either one would silently leave out what the other asks for.
    if (!isList && values.length > 1) throw invalid(name, "takes one value. Send a request for each");
    const { data, error } = (shape[name] as z.ZodType).safeParse(isList ? values : values[0]);
    if (error) {
      const { message, path: [index] } = error.issues[0]!;
      throw invalid(name, `${message}, not ${quote(values[Number(index)] ?? values.join(", "))}`);
    }
    query[name] = data;
  }
  return query as z.infer<Schema>;
}

function takesList({ def }: z.ZodType): boolean {
  return "innerType" in def ? takesList(def.innerType as z.ZodType) : def.type === "array";
}
