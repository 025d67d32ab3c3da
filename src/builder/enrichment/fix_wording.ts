/** What free text says of a fix. */
import { oneLine } from "../../model/mod.ts";

export type Stance = "announced" | "promised" | "denied" | "silent";

const REMEDY = String.raw`(?:patch|fix|hotfix|solution|update|remediation)\w*`;
const FEW_WORDS = String.raw`(?:\w+ ){0,3}`;

function anyOf(...phrases: string[]): RegExp {
  return new RegExp(String.raw`\b(?:${phrases.join("|")})`, "i");
}

/** The first pattern that a sentence fits decides, since "no fix is planned" holds a promise's words. */
const PATTERNS: [Stance, RegExp][] = [
  ["denied", anyOf(`no ${FEW_WORDS}${REMEDY} ${FEW_WORDS}(?:planned|expected|will be)`, "(?:no|not) plan")],
  [
    "promised",
    anyOf(
      `(?:working (?:on|to)|is (?:developing|preparing)|plan(?:s|ning)? to) ${FEW_WORDS}${REMEDY}`,
      `${REMEDY} ${FEW_WORDS}(?:planned|expected|forthcoming|pending|in progress|(?:in|under) development)`,
      `${REMEDY} ${FEW_WORDS}will be (?:available|released|provided|published)`,
      "(?:will|to) be (?:fixed|patched|addressed|resolved)",
      "will (?:fix|release|address)",
    ),
  ],
  [
    "denied",
    anyOf(
      `no ${FEW_WORDS}${REMEDY}`,
      `(?:not|never|won't|cannot) ${FEW_WORDS}(?:patch|fix|address|resolve)`,
      String.raw`(?:incomplete|partial\w*) ${REMEDY}`,
      String.raw`${REMEDY} (?:is|are|has|have) not\b`,
      String.raw`no longer|end.of.(?:life|support)|EOL\b`,
    ),
  ],
  [
    "announced",
    anyOf(
      String.raw`(?:fixed|patched|resolved|addressed|corrected|remediated|solved)\b`,
      String.raw`(?:updat|upgrad)(?:e|ed|ing)\b.{0,200}\b(?:to|versions?|firmware|latest)\b`,
      String.raw`(?:install|apply|released)\b.{0,60}\b(?:${REMEDY}|firmware|version|to address)`,
      String.raw`${REMEDY} ${FEW_WORDS}(?:is|are) (?:now )?(?:available|introduced|included)`,
      String.raw`v?\d[\w.-]{0,30} (?:or|and) (?:a )?(?:later|higher|above|newer)`,
    ),
  ],
];

/** Each sentence is read alone, since a solution may announce a fix for one branch and promise it for another. */
export function stanceOf(solution: string): Stance {
  const stances = solution.split(/(?<=[.!]) /).map((sentence) => PATTERNS.find(([, fits]) => fits.test(sentence))?.[0]);
  // What follows an opening "there is no fix" is advice on living without one.
  if (stances[0] === "denied") return stances.includes("promised") ? "promised" : "denied";
  return (["announced", "promised", "denied"] as const).find((stance) => stances.includes(stance)) ?? "silent";
}

/** Where a description turns from what is affected to how, or to the platform on which it shows. */
const END_OF_SUBJECT = /,? \b(?:(?:could |might |may )?allows?|when|if|running|used (?:in|with)|note)\b/i;
const END_OF_CLAUSE = /\.(?: |$)|,? (?:contains?|does|do|is|are|has|have|uses?|could|can)\b/;
const BEFORE_VERSION = /(?<![\w.+-])(?:[\w.+-]{1,40} ){1,2}(?:before|prior to) (?:version )?v?\d+\.\d/;
const FIXED_IN_VERSION =
  /(?<=\b(?:is|was|(?<!(?:not|never) )been) )(?:fixed|patched) in (?:[\w.+-]{1,40} ){0,3}?v?\d+\.\d/;

/**
 * The clause of a description that names a fix, such as `Firefox before 28.0` or `fixed in iOS 17.1`. It is taken
 * whole, since the version may go on: `8.4(4.1)`, `2.3.9 patch 2`.
 */
export function fixDescribed(description: string): string | undefined {
  if (!/before|prior to|ed in /.test(description)) return undefined;
  const text = oneLine(description);
  const found = BEFORE_VERSION.exec(text.split(END_OF_SUBJECT, 1)[0]!) ?? FIXED_IN_VERSION.exec(text);
  if (!found) return undefined;
  const rest = found.input.slice(found.index + found[0].length).split(END_OF_CLAUSE, 1)[0];
  return (found[0] + rest).replace(/^(?:and|for|in|of) /, "");
}
