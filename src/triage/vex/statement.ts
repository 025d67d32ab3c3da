/** What the three VEX formats have in common. */
import { z } from "zod";
import { isoTime, quote, RedoubtError } from "../../base/mod.ts";
import { optionalText } from "../../inventory/mod.ts";
import type { Decision, VexReport, VexStatus } from "../../model/mod.ts";

/** Pairs of a statement and a thing that it is about. */
const MAX_SUBJECTS = 100_000;

/** A product or one of its components, with whatever the document says of it. */
export interface Product {
  purl?: string;
  cpe?: string;
  vendor?: string;
  name?: string;
  version?: string;
  /** Versions, in the `vers:` notation. */
  range?: string;
  /** Its `bom-ref` in a BOM that is not at hand. */
  ref?: string;
}

/** Where a decision holds. */
export type Scope = Pick<Decision, "package" | "version" | "system" | "tag">;

/** With a component, the statement holds for that component inside the product alone. */
export interface Subject {
  product?: Product;
  component?: Product;
  /** The serial number of the BOM that describes the product. */
  serial?: string;
  /** In a document that Redoubt wrote. */
  scope?: Scope;
}

export interface Statement {
  /** The flaw's id, then its aliases. */
  ids: string[];
  /** Undefined where the document only lists the flaw. */
  status?: VexStatus;
  justification?: string;
  reason: string;
  /** In UTC, so that it sorts as text. */
  time?: string;
  subjects: Subject[];
  /** The parts of the decision that the status can't express. */
  details?: Partial<Pick<Decision, "status" | "justification" | "expires" | "when_made">> & { product?: string };
}

export interface VexDocument {
  format: VexReport["format"];
  author?: string;
  statements: Statement[];
}

export function invalidVex(cause: string): RedoubtError {
  return new RedoubtError("invalid_vex", cause);
}

/** Counts subjects before they are made, since a small document can multiply its lists. */
export function subjectCounter(most = MAX_SUBJECTS): (more: number) => void {
  let count = 0;
  return (more) => {
    if ((count += Math.max(1, more)) <= most) return;
    throw invalidVex(`Its statements name over ${most} products and components in all. Split it.`);
  };
}

/** The first time that is given. One that can't be read is an error, since time decides which statement wins. */
export function timeOf(...texts: (string | undefined)[]): string | undefined {
  const text = texts.find(Boolean);
  if (text && !isoTime(text)) throw invalidVex(`Its time ${quote(text)} is not in ISO 8601. Correct it.`);
  return text && isoTime(text);
}

export function sentences(...texts: (string | undefined)[]): string {
  return [...new Set(texts.filter(Boolean))].join(" ");
}

export const text = optionalText;

/** A list that may be left out. */
export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(item).nullish().transform((items) => items ?? []);
}
