import type { VersionRange } from "./affected.ts";

/** As `>= 1.0.1, < 1.0.1g`. A range has at most one bound at each end. */
export function describeRange({ from, after, fixed, through }: VersionRange): string {
  const low = from ? `>= ${from}` : after && `> ${after}`;
  const high = fixed ? `< ${fixed}` : through && `<= ${through}`;
  return low && high ? `${low}, ${high}` : low || high || "all versions";
}
