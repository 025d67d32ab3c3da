/** Parsers of the syntaxes that inventories are written in, each within limits and with a plain error. */
import { FAILSAFE_SCHEMA, loadAll, Type } from "js-yaml";
import { parse as parseTomlText } from "smol-toml";
import { z } from "zod";
import { messageOf } from "../base/mod.ts";
import { parseJson } from "../io/mod.ts";
import { check, invalid } from "./errors.ts";
import { MAX_JSON_VALUES, requireAtMost, requireFewComponents, requireFewLines, requireFewMarks } from "./limits.ts";

const JSON_LIMITS = { maxDepth: 512, maxValues: MAX_JSON_VALUES };
/** Lower than JSON's, since parsers written in JavaScript take more time and memory for each. */
const MAX_VALUES = 1_000_000;

/** Every scalar but null stays text: as a number, the version 1.10 would be 1.1. */
const YAML_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type("tag:yaml.org,2002:null", {
      kind: "scalar",
      resolve: (text) => text === "~" || text === "null",
      construct: () => null,
    }),
  ],
});

export const optionalText = z.string().trim().nullish().transform((value) => value ?? "");

export interface Line {
  number: number;
  text: string;
}

/** The lines that are not blank, without the spaces at their end. */
export function* linesOf(text: string): Generator<Line> {
  requireFewLines(text);
  let number = 0;
  for (const [line] of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    number++;
    const trimmed = line.trimEnd();
    if (trimmed !== "") yield { number, text: trimmed };
  }
}

/** The entries of a package database, which blank lines separate. */
export function paragraphsOf(text: string): string[] {
  requireFewLines(text);
  const paragraphs = text.split(/\n\s*\n/).filter((each) => each.trim() !== "");
  requireFewComponents(paragraphs.length);
  return paragraphs;
}

export function parseJsonFile(text: string): unknown {
  return parseJson(text, JSON_LIMITS);
}

/** Runs a library's parser on text that is known to be small enough for it. */
export function parseWith<T>(syntax: string, text: string, parse: (text: string) => T): T {
  requireFewMarks(text, "\n,[{", { limit: MAX_VALUES, things: "values" });
  requireFewMarks(text, "\r", { limit: MAX_VALUES, things: "values" });
  try {
    return parse(text);
  } catch (error) {
    const [cause] = messageOf(error).slice(0, 200).split("\n");
    throw invalid(`It is not valid ${syntax} (${cause}). Check that the file is whole.`);
  }
}

export function parseToml(text: string): unknown {
  return parseWith("TOML", text, parseTomlText);
}

/** Each document of the file. */
export function parseYaml(text: string): unknown[] {
  const documents = parseWith("YAML", text, () => loadAll(text, null, { schema: YAML_SCHEMA }));
  // An alias costs the parser nothing, but whoever walks the result meets its target again each time.
  const values: unknown[] = [documents];
  for (const value of values) {
    if (typeof value === "object" && value !== null) { for (const each of Object.values(value)) values.push(each); }
    requireAtMost(values.length, MAX_VALUES, "values");
  }
  return documents.filter((document) => document !== null);
}

export function member(value: unknown, name: string): unknown {
  return (value as Record<string, unknown> | null | undefined)?.[name];
}

/** The items of the array `parent[name]`, if there is one, each checked as it is reached. */
export function* itemsOf<T>(parent: unknown, name: string, schema: z.ZodType<T>): Generator<T> {
  const items = member(parent, name) ?? [];
  if (!Array.isArray(items)) throw invalid(`${name}: expected a list. Correct it, or export the file again.`);
  requireFewComponents(items.length);
  for (const [index, item] of items.entries()) yield check(schema, item, `${name}[${index}]`);
}

/** The same for the members of an object. */
export function* membersOf<T>(parent: unknown, name: string, schema: z.ZodType<T>): Generator<[string, T]> {
  const object = member(parent, name) ?? {};
  if (typeof object !== "object" || Array.isArray(object)) {
    throw invalid(`${name}: expected an object. Correct it, or export the file again.`);
  }
  const keys = Object.keys(object);
  requireFewComponents(keys.length);
  for (const key of keys) yield [key, check(schema, member(object, key), `${name}.${key.slice(0, 100)}`)];
}

/** Without one of the members that its format always has, a document would read as one that lists nothing. */
export function requireMember(document: unknown, ...names: string[]): void {
  if (names.some((name) => member(document, name) !== undefined)) return;
  throw invalid(`It has no ${names.map((name) => `"${name}"`).join(" or ")}. Check that the file is whole.`);
}
