export const count = (value: number): string => value.toLocaleString("en-US");
export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const day = (iso = ""): string => iso.slice(0, 10);
export const moment = (iso: string): string => iso ? `${day(iso)} ${iso.slice(11, 16)} UTC` : "";
export const percent = (share: number): string => `${(100 * share).toFixed(share < 0.01 ? 2 : 1)}%`;

/** One of the API's enumerated values, as words. */
export const spoken = (value: string): string => value.replaceAll("_", " ").replace("kev", "KEV");

/** The parts that are there, on one line. */
export const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(" · ");

export function ago(iso: string): string {
  const hours = Math.floor((Date.now() - Date.parse(iso)) / 3_600_000);
  if (hours < 0) return `at ${moment(iso)}`;
  if (hours === 0) return "within the hour";
  return `${hours < 48 ? plural(hours, "hour") : plural(Math.floor(hours / 24), "day")} ago`;
}
