import { memoize } from "../base/mod.ts";
import type { Scheme } from "./scheme.ts";

const MAX_VERSIONS = 50_000;

const parsers = new WeakMap<Scheme, (text: string) => unknown>();

/** `scheme.parse`, for sources that list the same versions in record after record. */
export function parseCached(scheme: Scheme, text: string): unknown {
  let parser = parsers.get(scheme);
  if (!parser) parsers.set(scheme, parser = memoize((text: string) => scheme.parse(text), MAX_VERSIONS));
  return parser(text);
}
