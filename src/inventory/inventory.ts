import type { z } from "zod";
import { RedoubtError } from "../base/mod.ts";
import type { Component } from "../model/mod.ts";

/** What a file lists. `warnings` tells of all that was left out, merged or assumed, and must reach the user. */
export interface Inventory {
  components: Component[];
  warnings: string[];
}

/** What the user knows and the file may not say. */
export interface InventoryOptions {
  /** The release of all the distribution's packages, and of components with no vendor. It outranks the file. */
  distro?: string;
  /** The vendor of components that have none. */
  vendor?: string;
}

/** `cause` is a whole sentence that does not name the file: only the caller knows where the text came from. */
export function invalid(cause: string): RedoubtError {
  return new RedoubtError("invalid_inventory", cause);
}

/** Checks a part of a JSON document, which lies at `path`. The error names the first wrong member. */
export function check<T>(schema: z.ZodType<T>, value: unknown, path: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issue = result.error.issues[0]!;
  const steps = issue.path.map((step) => typeof step === "number" ? `[${step}]` : `.${String(step)}`);
  throw invalid(
    `${(path + steps.join("")).replace(/^\./, "")}: ${issue.message}. Correct it, or export the file again.`,
  );
}

/** A component with only those optional members that have a value. */
export function compact({ vendor, product, ...optional }: Component): Component {
  return { vendor, product, ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value)) };
}

/** The first few of a list, for a message. */
export function some(items: (string | number)[]): string {
  return items.slice(0, 5).join(", ") + (items.length > 5 ? ` and ${items.length - 5} more` : "");
}
