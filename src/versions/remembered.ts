import type { Scheme } from "./scheme.ts";

const MAX_REMEMBERED = 50_000;
const known = new Map<Scheme, Map<string, unknown>>();

/** `scheme.parse`, for sources that list the same versions in record after record. */
export function parseRemembered(scheme: Scheme, text: string): unknown {
  let versions = known.get(scheme);
  if (!versions || versions.size > MAX_REMEMBERED) known.set(scheme, versions = new Map());
  let version = versions.get(text);
  if (version === undefined) versions.set(text, version = scheme.parse(text) ?? null);
  return version ?? undefined;
}
