import calculator from "ae-cvss-calculator";
import { memoize } from "../../base/mod.ts";

const CACHED_VECTORS = 10_000;

const CVSS_3_BASE = ["AV", "AC", "PR", "UI", "S", "C", "I", "A"];
const VERSIONS: Record<string, { Vector: new (vector: string) => Vector; base: string[] }> = {
  "2.0": { Vector: calculator.Cvss2, base: ["AV", "AC", "Au", "C", "I", "A"] },
  "3.0": { Vector: calculator.Cvss3P0, base: CVSS_3_BASE },
  "3.1": { Vector: calculator.Cvss3P1, base: CVSS_3_BASE },
  "4.0": { Vector: calculator.Cvss4P0, base: ["AV", "AC", "AT", "PR", "UI", "VC", "VI", "VA", "SC", "SI", "SA"] },
};

interface Vector {
  isBaseFullyDefined(): boolean;
  calculateScores(): { overall?: number };
}

export interface BaseScore {
  /** `2.0`, `3.0`, `3.1` or `4.0`. */
  version: string;
  score: number;
}

/** The base score of a CVSS vector of any version; undefined for other text, or a vector that lacks a base metric. */
export const cvssBaseScore = memoize((text: string): BaseScore | undefined => {
  // A version 2 vector has no prefix, and is often in brackets.
  const [, version = "2.0", metrics = ""] = /^\(?(?:CVSS:(\d\.\d)\/)?([\w:/]+)\)?$/.exec(text.trim()) ?? [];
  const known = VERSIONS[version];
  if (!known) return undefined;
  // Threat and environmental metrics would change a version 4 score.
  const base = known.base.map((name) => metrics.split("/").find((metric) => metric.startsWith(`${name}:`)));
  if (base.includes(undefined)) return undefined;
  try {
    const vector = new known.Vector(base.join("/"));
    const score = vector.isBaseFullyDefined() ? vector.calculateScores().overall : undefined;
    return score === undefined ? undefined : { version, score };
  } catch {
    return undefined;
  }
}, CACHED_VECTORS);
