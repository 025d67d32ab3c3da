import { FAILSAFE_SCHEMA, load } from "js-yaml";
import { asObject, type Loose } from "../loose.ts";

/** A top-level key, and the lines under it: indented, blank, comments, or items of a list that is not indented. */
const MEMBER = /^([\w-]+):.*(?:\r?\n(?![\w"']|---).*)*/gm;

/** Whether a YAML file has all of these top-level keys. Prose that quotes such a file does not open with a key. */
export function hasYamlKeys(head: string, keys: RegExp[]): boolean {
  return /^\s*(#|---|[\w-]+:)/.test(head) && keys.every((key) => key.test(head)) && !/^```/m.test(head);
}

/**
 * The named top-level members of a YAML file, with every scalar as text. Only they are parsed, since they
 * are a small part of a template.
 */
export function yamlMembers(text: string, names: string[]): Loose {
  // With `json`, a repeated key is no error.
  return asObject(load(cutToMembers(text, names), { schema: FAILSAFE_SCHEMA, json: true }));
}

/** The text of the named top-level members alone. The comments that follow one may be another, commented out. */
export function cutToMembers(text: string, names: string[]): string {
  const wanted = [...text.matchAll(MEMBER)].filter(([, name]) => names.includes(name!));
  return wanted.map(([member]) => member.replace(/\n#.*/g, "")).join("\n");
}
