import { Buffer } from "node:buffer";
import { z } from "zod";
import { isoTime } from "../../../base/mod.ts";
import { oneLine, parseCveId, webLink } from "../../../model/mod.ts";

// Each of these takes a JSON value, or the text that a spreadsheet's cell holds for it. A message follows the value.

/** What a cell or a member holds in order to empty a field, since an empty cell leaves it as it is. */
const CLEAR = "<clear>";

/** A value that `read` makes of some text, or else the message. */
function fromText<T>(message: string, read: (text: string) => T | undefined): z.ZodType<T> {
  return z.unknown().transform((value, context) => {
    const isScalar = ["string", "number", "boolean"].includes(typeof value);
    const result = isScalar ? read(oneLine(String(value))) : undefined;
    if (result === undefined) context.addIssue({ code: "custom", message, input: value });
    return result as T;
  });
}

/** The schema, or `empty` for null, `""` and {@link CLEAR}. */
export function clearable<T, Empty>(schema: z.ZodType<T>, empty: Empty): z.ZodType<T | Empty> {
  const cleared = (value: unknown): unknown => value === "" || value === CLEAR ? null : value;
  return z.preprocess(cleared, schema.nullable()).transform((value) => value ?? empty);
}

export const text = z.string("must be text, in quotes");
export const line = text.transform(oneLine);
export const name = line.refine((value) => value !== "", "must not be empty");

export const cveId = fromText("must be a CVE id such as CVE-2024-3094", parseCveId);
export const link = fromText("must be an http or https link", webLink);

export const date = fromText(
  "must be a date written year first, such as 2024-03-29",
  (value) => isoTime(value.replace(/^(\d{4})[/.](\d\d)[/.]/, "$1-$2-")) || undefined,
);

export const flag = fromText("must be true or false", (value) => {
  if (/^(true|yes|y|1)$/i.test(value)) return true;
  return /^(false|no|n|0)$/i.test(value) ? false : undefined;
});

/** From 0 to `max`. Such a number has no thousands, so a comma is its decimal mark. */
export function numberUpTo(max: number): z.ZodType<number> {
  return fromText(`must be a number from 0 to ${max}`, (value) => {
    const [, digits, percent] = /^(\d*[.,]?\d+(?:e[-+]?\d+)?) ?(%)?$/i.exec(value) ?? [];
    if (digits === undefined || (percent && max !== 1)) return undefined;
    const number = Number((Number(digits.replace(",", ".")) / (percent ? 100 : 1)).toPrecision(12));
    return number <= max ? number : undefined;
  });
}

/** One of the choices, in any letter case and spacing. */
export function oneOf<T extends string>(choices: readonly T[]): z.ZodType<T> {
  const key = (value: string): string => value.toLowerCase().replaceAll(" ", "");
  return fromText(
    `must be one of ${choices.map((choice) => `"${choice}"`).join(", ")}`,
    (value) => choices.find((choice) => key(choice) === key(value)),
  );
}

/** Upper-cased text of the same form as the example. */
export function code(pattern: RegExp, example: string): z.ZodType<string> {
  return fromText(`must look like ${example}`, (value) => pattern.test(value) ? value.toUpperCase() : undefined);
}

/** An array of texts, or one text that `separator` parts. */
export function list(separator: RegExp): z.ZodType<string[]> {
  const split = (value: unknown): unknown => typeof value === "string" ? value.split(separator) : value;
  return z.preprocess(split, z.array(line, "must be a list of texts")).transform((items) => items.filter(Boolean));
}

const MAX_LOGO_SIZE = 32 << 10;
export const LOGO_LIMITS = `a whole PNG image of at most ${MAX_LOGO_SIZE >> 10} KiB`;

/** Whether the bytes are within {@link LOGO_LIMITS}. */
export function isLogo(bytes: Buffer): boolean {
  const content = bytes.length <= MAX_LOGO_SIZE ? bytes.toString("latin1") : "";
  return content.startsWith("\x89PNG\r\n\x1a\n") && content.endsWith("IEND\xaeB`\x82");
}

export const logo = fromText(`must be a data:image/png;base64 URI of ${LOGO_LIMITS}`, (value) => {
  const base64 = /^data:image\/png;base64,([A-Za-z0-9+/]+=*)$/.exec(value)?.[1];
  return base64 && isLogo(Buffer.from(base64, "base64")) ? value : undefined;
});
