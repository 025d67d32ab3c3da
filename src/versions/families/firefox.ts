/** Each of these began a series of Extended Support Releases, which alone count up their second number. */
const SERIES = new Set(["17", "24", "31", "38", "45", "52", "60", "68", "78", "91", "102", "115", "128", "140", "153"]);

/** `115.16.1esr` is one, and so is `115.16.1`. Its fixes are not those of the ordinary Firefox 115. */
export function isFirefoxEsr(version: string): boolean {
  const [, major = "", minor] = /^(\d+)\.(\d+)/.exec(version.trim()) ?? [];
  return /(?<![a-z])esr\b/i.test(version) || (SERIES.has(major) && Number(minor) > 0);
}
