const ISO_8601 =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)? ?(?:Z|UTC|([+ -])(\d\d)(?::?(\d\d))?)?)?$/i;

/** How upstreams mostly write a time, on a day that every month has. */
const PLAIN_UTC = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z?$/;

export const DAY_MS = 86_400_000;

/**
 * Milliseconds for an ISO 8601 date, with or without time and zone (UTC if none), or undefined.
 * A space may stand for a zone's `+`, which is what a query string that was not encoded turns it into.
 */
export function parseTime(text: string): number | undefined {
  if (text.endsWith("Z") && PLAIN_UTC.test(text)) return Date.parse(text);
  const parts = ISO_8601.exec(text.trim());
  if (!parts) return undefined;
  const field = (index: number): number => Number(parts[index] ?? 0);
  const midnight = new Date(0);
  midnight.setUTCFullYear(field(1), field(2) - 1, field(3));
  if (midnight.getUTCMonth() !== field(2) - 1 || midnight.getUTCDate() !== field(3)) return undefined;
  if (field(4) > 23 || field(5) > 59 || field(6) > 60 || field(9) > 23 || field(10) > 59) return undefined;
  const zone = (parts[8] === "-" ? -1 : 1) * (field(9) * 60 + field(10));
  const milliseconds = Number((parts[7] ?? "").slice(0, 3).padEnd(3, "0"));
  return midnight.getTime() + ((field(4) * 60 + field(5) - zone) * 60 + field(6)) * 1000 + milliseconds;
}

/** An upstream's date as UTC ISO 8601, which sorts as text; `""` if it is missing or unreadable. */
export function isoTime(value: unknown): string {
  if (typeof value !== "string") return "";
  if (PLAIN_UTC.test(value)) return value.endsWith("Z") ? value : `${value}Z`;
  const time = parseTime(value);
  return time === undefined ? "" : new Date(time).toISOString();
}
