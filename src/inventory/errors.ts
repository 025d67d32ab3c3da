import type { z } from "zod";
import { quote, RedoubtError } from "../base/mod.ts";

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

export function unreadableLine(
  { number, text }: { number: number; text: string },
  expected: string,
  advice = "Correct it, or make the file again.",
): RedoubtError {
  return invalid(`Line ${number}, ${quote(text)}, is not ${expected}. ${advice}`);
}
