import { createHash } from "node:crypto";
import { isAbsolute, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { printable } from "../base/mod.ts";
import { type Report, type Row, rowsOf, severityOf, summaryLine, terminalSafeJson } from "./rows.ts";

const LEVELS = { CRITICAL: "error", HIGH: "error", MEDIUM: "warning", UNSCORED: "warning", LOW: "note", NONE: "note" };

/** SARIF 2.1.0: a rule for each flaw and a result for each finding. All else that must be said is a notification. */
export function sarifReport({ file, outcome }: Report): string {
  const rows = rowsOf(outcome);
  const locations = [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: 1 } } }];
  const notifications = [
    ...outcome.warnings.map((warning) => ({ level: "warning", message: message(warning) })),
    ...(outcome.undecided ?? []).map(({ slug, version, ids, cisa_kev }) => ({
      level: "warning",
      message: message(`${slug} ${version} may be affected by flaws that could not be judged: ${ids.join(", ")}.`),
      properties: { component: slug, version, undecided: ids, cisa_kev },
    })),
    ...outcome.unchecked.map((each) => ({
      level: "warning",
      message: message(`${each.slug} ${each.version} was not checked: ${each.message}`),
      properties: { component: each.slug, version: each.version, reason: each.reason },
    })),
    { level: "note", message: message(summaryLine(outcome)) },
  ];
  return terminalSafeJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{
      tool: { driver: { name: "Redoubt", rules: [...new Map(rows.map((row) => [row.id, row])).values()].map(ruleOf) } },
      invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
      results: rows.map((row) => ({ ...resultOf(row), locations })),
      properties: { checked: outcome.checked, unchecked: outcome.unchecked.length, snapshot: outcome.snapshot },
    }],
  });
}

function ruleOf(row: Row): object {
  return {
    id: row.id,
    shortDescription: message(row.summary || row.id),
    // Code-scanning dashboards rank by this property, and want it as text.
    properties: { "tags": ["security", "vulnerability"], "security-severity": row.cvss?.toFixed(1) },
  };
}

function resultOf(row: Row): object {
  const { id, slug, version, cvss, epss, cisa_kev, has_exploit, patched_in, matched_by } = row;
  const sentences = [
    `${slug} ${version} is affected by ${id} (${severityOf(row).toLowerCase()}${cisa_kev ? ", in KEV" : ""}).`,
    patched_in ? `It is fixed in ${patched_in}.` : "No fix is known.",
    ...(matched_by.guesses ?? []).map((guess) => `This rests on a guess: ${guess}`),
  ];
  const upgrade_to = row.upgrade?.upgrade_to;
  return {
    ruleId: id,
    level: cisa_kev ? "error" : LEVELS[severityOf(row)],
    message: message(sentences.join(" ")),
    // Every result is on the same line, so only this tells a dashboard one from another.
    partialFingerprints: {
      "finding/v1": createHash("sha256").update(JSON.stringify([slug, version, id])).digest("hex"),
    },
    properties: { component: slug, version, cvss, epss, cisa_kev, has_exploit, patched_in, upgrade_to, matched_by },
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
