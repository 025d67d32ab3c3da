import { isoTime } from "../../base/mod.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CLOCK = /\b(\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap])m\b)?/i;
const ZONE = /(?:\b(?:UTC|GMT)|(?<= ))([+-]\d\d:?\d\d)\b|\b(?:UTC|GMT)\b/i;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*/i;
const HEADER_DATES = ["source file date", "last[- ]modified", "last updated?", "updated", "date"]
  .map((label) => new RegExp(String.raw`^[#;," \t]*${label} *:\s*([^#;"\r\n]{8,60})`, "im"));

/**
 * A date as UTC ISO 8601, or `""`. Besides ISO 8601, it reads dates that start with the year or name their month, and
 * seconds since 1970. A date such as 01/02/2024 means different days to different people, so it is not read.
 */
export function readDate(text: string): string {
  const trimmed = text.replace(/\((UTC)\)/, "$1").trim();
  if (/^\d{10}$/.test(trimmed)) return new Date(Number(trimmed) * 1000).toISOString();
  return isoTime(trimmed) || (trimmed.length > 60 ? "" : readLooseDate(trimmed));
}

function readLooseDate(text: string): string {
  const [, hours = "0", minutes = "00", seconds = "00", half] = CLOCK.exec(text) ?? [];
  const hour = half ? Number(hours) % 12 + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const withoutClock = text.replace(CLOCK, " ");
  const zone = ZONE.exec(withoutClock)?.[1] ?? "Z";
  const words = withoutClock.replace(ZONE, " ").replace(WEEKDAY, "").match(/[a-z]+|\d+/gi) ?? [];
  const day = words.length === 3 ? calendarDay(words) : undefined;
  return day ? isoTime(`${day}T${twoDigits(hour)}:${minutes}:${seconds}${zone}`) : "";
}

function calendarDay(words: string[]): string | undefined {
  const year = words.find((word) => /^\d{4}$/.test(word));
  const [one, other] = words.filter((word) => word !== year);
  if (!year || !one || !other) return undefined;
  const monthOf = (word: string): number => MONTHS.indexOf(word.slice(0, 3).toLowerCase()) + 1;
  if (monthOf(one)) return `${year}-${twoDigits(monthOf(one))}-${twoDigits(other)}`;
  if (monthOf(other)) return `${year}-${twoDigits(monthOf(other))}-${twoDigits(one)}`;
  return words[0] === year ? `${year}-${twoDigits(one)}-${twoDigits(other)}` : undefined;
}

function twoDigits(value: string | number): string {
  return String(value).padStart(2, "0");
}

/** The date that a list gives itself in the lines at its top, or `""`. */
export function headerDate(head: string): string {
  const top = head.slice(0, 4096).normalize("NFKC");
  for (const pattern of HEADER_DATES) {
    const date = readDate(pattern.exec(top)?.[1] ?? "");
    if (date) return date;
  }
  return "";
}
