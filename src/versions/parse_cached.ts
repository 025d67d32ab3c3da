import { memoize } from "../base/mod.ts";
import type { Scheme } from "./scheme.ts";

const MAX_SCHEMES = 64;
const MAX_VERSIONS = 50_000;

const parserOf = memoize((scheme: Scheme) => memoize((text: string) => scheme.parse(text), MAX_VERSIONS), MAX_SCHEMES);

/** `scheme.parse`, for sources that list the same versions in record after record. */
export function parseCached(scheme: Scheme, text: string): unknown {
  return parserOf(scheme)(text);
}
