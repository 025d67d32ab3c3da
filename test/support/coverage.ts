import { osvPackage, osvRecord } from "./advisories.ts";

/** A record that names enough made-up packages for these ecosystems and releases to count as covered. */
export function coverageOf(...spaces: string[]) {
  const affected = spaces.flatMap((space) =>
    Array.from({ length: space.includes(":") ? 200 : 4000 }, (_, at) => osvPackage(space, `filler${at}`, "fixed 1"))
  );
  return osvRecord("CVE-1999-9999", affected);
}
