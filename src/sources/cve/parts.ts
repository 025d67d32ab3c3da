import type { Description, Score } from "../../model/mod.ts";
import { asObject, asObjects, asText, type Loose } from "../loose.ts";

type Reference = Description["references"][number];

const VERSIONS = new Set<string>(["2.0", "3.0", "3.1", "4.0"]);

/** Most CNAs tag nothing, and list their own advisory first. */
const UNTAGGED_REFERENCES = 3;

const TAGS = new Map<string, Reference["tags"][number]>([
  ["exploit", "exploit"],
  ["patch", "patch"],
  ["vendor advisory", "vendor-advisory"],
  ["vendor-advisory", "vendor-advisory"],
  ["mitigation", "mitigation"],
]);

/** The English one of a list of `{lang, value}`, else the first. */
export function englishText(texts: unknown): string {
  const all = asObjects(texts);
  return asText((all.find((text) => /^en/i.test(asText(text.lang))) ?? all[0])?.value);
}

/** Reads FIRST's CVSS JSON. One that is not a usable score gives nothing. */
export function readScore(cvss: unknown, by: Score["by"]): Score[] {
  const { version, baseScore, vectorString } = asObject(cvss);
  const score = typeof baseScore === "string" && baseScore !== "" ? Number(baseScore) : baseScore;
  const vector = asText(vectorString);
  const stated = /^CVSS:(\d\.\d)\//.exec(vector)?.[1] ?? asText(version);
  if (typeof score !== "number" || !(score >= 0 && score <= 10) || !VERSIONS.has(stated)) return [];
  return [{ by, version: stated as Score["version"], score, vector }];
}

/** The real CWE ids that the texts start with, once each. NVD's placeholders are none. */
export function readCwes(texts: string[]): string[] {
  const numbers = texts.map((text) => Number(/^CWE-(\d+)/i.exec(text)?.[1]));
  return [...new Set(numbers.filter((number) => number > 0).map((number) => `CWE-${number}`))];
}

/** The references that carry a tag of interest, and the first few others, once for each URL. */
export function readReferences(references: Loose[]): Reference[] {
  const byUrl = new Map<string, Reference>();
  for (const reference of references) {
    if (!Array.isArray(reference.tags)) continue;
    for (const spelling of reference.tags) {
      const tag = TAGS.get(asText(spelling).toLowerCase());
      const url = tag && asText(reference.url);
      if (!url) continue;
      const known = byUrl.get(url);
      if (!known) byUrl.set(url, { url, tags: [tag] });
      else if (!known.tags.includes(tag)) known.tags.push(tag);
    }
  }
  const others = references.slice(0, UNTAGGED_REFERENCES).map(({ url }) => asText(url));
  for (const url of others) if (url !== "" && !byUrl.has(url)) byUrl.set(url, { url, tags: [] });
  return [...byUrl.values()];
}
