import type { SourceFormat } from "../../format.ts";
import { cvesIn } from "../mentions.ts";
import { ENRICHMENT_SOURCES } from "../sources.ts";
import { addRule, DEPRECATED, isRetired, subjectsOf, whyNoSubject } from "./subject.ts";

// These files are not XML to a parser: they have several roots, and bare `&` and `<` in their patterns.
const COMMENT = /<!--[^]*?(?:-->|$)/g;
const ELEMENT = /<var\s[^<>]*>[^<]*<\/var>|<group\s[^<>]*>|<rule\s[^]*?(?:<\/rule>|$)/g;

interface WazuhRule {
  id: string;
  /** The opening tag of the group that it stands in. */
  group: string;
  text: string;
}

/** A file of Wazuh rules. Those about one CVE are served together, since they tell an attempt from a success. */
export const wazuhFormat: SourceFormat = {
  source: ENRICHMENT_SOURCES.wazuh,
  detect: ({ head }) =>
    /^\s*<(!--|\?xml|var\s|group\s)/.test(head) && /<group\s+name\s*=/.test(head) && /<rule\s/.test(head),
  async read(file, sink): Promise<void> {
    const text = await file.text();
    const { variables, rules } = parseRules(text);
    // Rules have no dates of their own, so the copyright notice is all that shows an abandoned rule set.
    for (const [, year] of text.matchAll(/Copyright \(C\) \d{4}-(\d{4})/gi)) sink.dated(`${year}-01-01T00:00:00.000Z`);
    const byCve = new Map<string, { rules: WazuhRule[]; plainness: number }>();
    for (const rule of rules) {
      const about = Object.entries(subjectsOfRule(rule));
      const example = `${file.path}, rule ${rule.id}`;
      if (!isWhole(rule)) sink.skip("unreadable record", example);
      else if (about.length === 0) sink.skip(whyNoSubject(rule.text), example);
      else if (isRetired(file)) sink.skip(DEPRECATED, example);
      else if (levelOf(rule) === 0) sink.skip("a rule of level 0, which raises no alert", example);
      else {
        for (const [cve, plainness] of about) {
          const known = byCve.get(cve) ?? { rules: [], plainness };
          byCve.set(cve, { rules: [...known.rules, rule], plainness: Math.max(plainness, known.plainness) });
        }
      }
    }
    const credit = /^\s*<!--[^]*?-->/.exec(text)?.[0].trim() ?? "";
    for (const [cve, found] of byCve) {
      const body = inGroups(withParents(found.rules, rules.filter(isWhole)));
      const used = variables.filter((variable) => body.includes(`$${attribute(variable, "name")}`));
      addRule(sink, {
        field: "wazuh_rule",
        id: `${found.rules[0]!.id} ${cve}`,
        date: "",
        text: [credit, ...used, body].filter(Boolean).join("\n") + "\n",
        about: { [cve]: found.plainness },
        merit: Math.max(...found.rules.map(levelOf)),
      });
    }
  },
};

function parseRules(text: string): { variables: string[]; rules: WazuhRule[] } {
  const variables: string[] = [];
  const rules: WazuhRule[] = [];
  let group = "";
  for (const [element] of text.replace(COMMENT, "").matchAll(ELEMENT)) {
    if (element.startsWith("<var")) variables.push(element);
    else if (element.startsWith("<group")) group = element;
    else rules.push({ id: attribute(element, "id"), group, text: element });
  }
  return { variables, rules };
}

function isWhole({ id, group, text }: WazuhRule): boolean {
  return id !== "" && group !== "" && text.endsWith("</rule>");
}

function attribute(element: string, name: string): string {
  return new RegExp(`^<[^>]*\\s${name}\\s*=\\s*["']([^"']*)`).exec(element)?.[1] ?? "";
}

function contents({ text }: WazuhRule, openingTag: string): string[] {
  return Array.from(text.matchAll(new RegExp(`<(?:${openingTag})>([^<]*)`, "g")), ([, content]) => content!);
}

function levelOf({ text }: WazuhRule): number {
  return Number(attribute(text, "level")) || 0;
}

function subjectsOfRule(rule: WazuhRule): Record<string, number> {
  // The description is one line, and serves as the title. The rule language's own place for a CVE is as good.
  const declared = contents(rule, `info type=["']cve["']|cve`).map((id) => cvesIn(id)[0] ?? `CVE-${id.trim()}`);
  const title = [...contents(rule, "description"), ...declared].join();
  return subjectsOf({ title, tags: contents(rule, "group"), description: "" });
}

/** The rules, and those of their file that they build on, in the file's order. */
function withParents(rules: WazuhRule[], all: WazuhRule[]): WazuhRule[] {
  const needed = new Set(rules);
  for (const rule of needed) {
    const ids = contents(rule, "if_sid|if_matched_sid").join().split(/[\s,]+/);
    for (const other of all) if (ids.includes(other.id)) needed.add(other);
  }
  return all.filter((rule) => needed.has(rule));
}

function inGroups(rules: WazuhRule[]): string {
  return rules.flatMap(({ group, text }, at) => [
    ...group === rules[at - 1]?.group ? [] : [group],
    `  ${text}`,
    ...group === rules[at + 1]?.group ? [] : ["</group>"],
  ]).join("\n");
}
