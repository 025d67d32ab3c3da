import { isoTime } from "../../../base/mod.ts";
import type { DetectionRule } from "../../../model/mod.ts";
import type { InputFile, Sink } from "../../format.ts";
import { cvesIn, firstMention, NAMES_NO_CVE } from "../mentions.ts";

export const DEPRECATED = "deprecated or unsupported";

/** What a rule says of itself. */
export interface RuleLabels {
  title: string;
  tags: string[];
  description: string;
}

const EXPLOITATION = /exploit|vulnerab|abus|leverag|attempt|indicat|detects? cve/i;
/** Words before a CVE that make it an example, or the backdrop to some tool or malware. */
const IN_PASSING =
  /\b(e\.g|such as|for example|like|similar|seen|mentioned|used by|used in attacks|found in|post-exploitation)\b/i;

/**
 * The CVEs that a rule is about, each with how plainly. The title decides; with no CVE there, the tags; with none
 * there, the description. A weaker label adds to a stronger one only where they agree, since a CVE that only one of
 * them names is often a slip, or left over from the rule that this one was copied from.
 */
export function subjectsOf({ title, tags, description }: RuleLabels): Record<string, number> {
  const titled = cvesIn(title);
  const mentioned = cvesIn(description);
  const tagged = cvesIn(tags.join()).filter((id) => titled.length === 0 || mentioned.includes(id));
  const labelled = [...titled, ...tagged];
  const described = description.split(/(?<!\be\.g)\.\s+/).flatMap((sentence) => {
    const cves = cvesIn(sentence);
    const agrees = labelled.length === 0 || cves.some((id) => labelled.includes(id));
    const isAbout = EXPLOITATION.test(sentence) && !IN_PASSING.test(sentence.slice(0, firstMention(sentence)));
    return agrees && isAbout ? cves : [];
  });
  const levels = [described, tagged, titled];
  return Object.fromEntries(levels.flatMap((cves, level) => cves.map((id) => [id, level + 1])));
}

/** Why a rule with no subject is left out. */
export function whyNoSubject(text: string): string {
  return firstMention(text) < 0 ? NAMES_NO_CVE : "it names a CVE only in passing";
}

/** Whether a rule set has moved the file to its folder of retired rules. */
export function isRetired({ path }: InputFile): boolean {
  return /(^|[\\/])_?(deprecated|unsupported)[\\/]/.test(path.split("!/").at(-1)!);
}

/** `id` tells a rule from the others in its language, and `date` may be written with slashes. */
export function addRule(sink: Sink, { id, date, ...rule }: DetectionRule & { id: string; date: string }): void {
  sink.add({
    kind: "rule",
    id: `${rule.field} ${id}`,
    modified: isoTime(date.replaceAll("/", "-")),
    cves: Object.keys(rule.about),
    createsRecord: false,
    data: rule,
  });
}
