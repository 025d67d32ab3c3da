import { createHash } from "node:crypto";
import { isAbsolute, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { printable } from "../base/mod.ts";
import { endedRows, endOfLifeSentence } from "./end_of_life.ts";
import { type Report, terminalSafeJson } from "./report.ts";
import { isTriaged, ratingWord, remarksOf, type Row, rowsOf, severityOf } from "./rows.ts";
import { summaryLine } from "./summary.ts";

const LEVELS = { CRITICAL: "error", HIGH: "error", MEDIUM: "warning", UNSCORED: "warning", LOW: "note", NONE: "note" };

/** SARIF 2.1.0: a rule for each flaw and a result for each finding. All else that must be said is a notification. */
export function sarifReport({ file, isFolder, outcome }: Report): string {
  const rows = rowsOf(outcome);
  const locationsOf = ({ locations = [] }: Row): object[] =>
    (isFolder && locations.length > 0 ? locations.map((path) => join(file, path)) : [file])
      .map((path) => ({ physicalLocation: { artifactLocation: { uri: uriOf(path) }, region: { startLine: 1 } } }));
  const notifications = [
    ...outcome.warnings.map((warning) => ({ level: "warning", message: message(warning) })),
    ...(outcome.undecided ?? []).map(({ slug, version, ids, cisa_kev, hosts }) => ({
      level: "warning",
      message: message(`${slug} ${version} may be affected by flaws that could not be judged: ${ids.join(", ")}.`),
      properties: { component: slug, version, undecided: ids, cisa_kev, hosts },
    })),
    ...endedRows(outcome).map((row) => ({
      level: "warning",
      message: message(`${row.slug} ${row.version} gets no more fixes: ${endOfLifeSentence(row)}`),
      properties: { component: row.slug, version: row.version, end_of_life: row.date, hosts: row.hosts },
    })),
    ...outcome.unchecked.map((each) => ({
      level: "warning",
      message: message(`${each.slug} ${each.version} was not checked: ${each.message}`),
      properties: { component: each.slug, version: each.version, reason: each.reason, hosts: each.hosts },
    })),
    { level: "note", message: message(summaryLine(outcome)) },
  ];
  return terminalSafeJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{
      tool: { driver: { name: "Redoubt", rules: [...new Map(rows.map((row) => [row.id, row])).values()].map(ruleOf) } },
      invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
      results: rows.map((row) => ({ ...resultOf(row), locations: locationsOf(row) })),
      properties: { checked: outcome.checked, unchecked: outcome.unchecked.length, snapshot: outcome.snapshot },
    }],
  });
}

/** GitHub's import refuses a rule without the two descriptions and the help. */
function ruleOf(row: Row): object {
  const { id, summary, aliases = [] } = row;
  const score = row.malicious ? 10 : row.cvss;
  const rated = `${id}${aliases.length > 0 ? ` (${aliases.join(", ")})` : ""} is ${standing(row)}.`;
  return {
    id,
    shortDescription: message(summary || id),
    fullDescription: message([rated, summary].filter(Boolean).join(" ")),
    help: message(`Each result names the version that fixes it, where there is one. "redoubt cve ${id}" tells more.`),
    // Code-scanning dashboards rank by this property, and want it as text.
    properties: { "tags": ["security", "vulnerability"], "security-severity": score?.toFixed(1) },
  };
}

function standing(row: Row): string {
  return [ratingWord(row).toLowerCase(), ...row.cisa_kev ? ["in KEV"] : []].join(", ");
}

function resultOf(row: Row): object {
  const { id, slug, version, package: name, hosts, cvss, epss, cisa_kev, has_exploit, patched_in, matched_by } = row;
  const { source_package, distro_rating, fix_state, malicious, notice } = row;
  const sentences = [
    `${slug} ${version}${hosts ? ` on ${hosts.join(", ")}` : ""} is affected by ${id} (${standing(row)}).`,
    malicious ? "Remove it." : patched_in ? `It is fixed in ${patched_in}.` : "No fix is known.",
    ...row.kb ? [`Install ${row.kb} or a later update.`] : [],
    ...remarksOf(row).map((remark) => `Its source says: ${remark.replace(/\.$/, "")}.`),
    ...(matched_by.guesses ?? []).map((guess) => `This rests on a guess: ${guess}`),
  ];
  const identity = JSON.stringify([slug, version, id, ...name ? [name] : []]);
  const digest = createHash("sha256").update(identity).digest("hex");
  return {
    ruleId: id,
    level: cisa_kev || malicious ? "error" : notice ? "note" : LEVELS[severityOf(row)],
    message: message(sentences.join(" ")),
    suppressions: row.decision && isTriaged(row)
      ? [{ kind: "external", status: "accepted", justification: `${row.decision.status}: ${row.decision.reason}` }]
      : undefined,
    // Every result is on line 1, so only these tell one from another. GitHub reads the second alone.
    partialFingerprints: { "finding/v1": digest, "primaryLocationLineHash": `${digest.slice(0, 32)}:1` },
    properties: {
      component: slug,
      version,
      hosts,
      cvss,
      epss,
      cisa_kev,
      has_exploit,
      patched_in,
      upgrade_to: row.upgrade?.upgrade_to,
      kb: row.kb,
      upgrade_kb: row.upgrade?.kb,
      remediation: row.remediation,
      source_package,
      distro_rating,
      fix_state,
      malicious,
      notice,
      matched_by,
    },
  };
}

/** In SARIF's plain text, square brackets make a link and braces a placeholder, unless they are escaped. */
function message(text: string): { text: string } {
  return { text: printable(text).replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") };
}

function uriOf(file: string): string {
  if (file === "-") return "stdin";
  return isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join("/");
}
