/** A VEX document as decisions. */
import { isoTime, paced, Pacer, quote } from "../../base/mod.ts";
import {
  type Decision,
  decisionRequestSchema,
  folded,
  MAX_REASON,
  parseCveId,
  type VexReport,
  type VexStatus,
} from "../../model/mod.ts";
import { lapseOf, reaches } from "../decisions.ts";
import type { Holdings } from "./holdings.ts";
import { Locator } from "./locate.ts";
import { idsToDecide, type Match, matchSubject } from "./match.ts";
import { merge, type Proposal } from "./merge.ts";
import { describe } from "./product.ts";
import { invalidVex, type Statement, type Subject, type VexDocument } from "./statement.ts";

const MAX_PROPOSALS = 100_000;
const MAX_IDS = 1000;
const FEW = 5;

/** `investigating` leaves a finding open, and so lets `affected` overrule an earlier statement. */
const DECISIONS: Record<VexStatus, [status: Decision["status"], words: string]> = {
  not_affected: ["not_affected", "is not affected"],
  fixed: ["false_positive", "is fixed"],
  affected: ["investigating", "is affected"],
  under_investigation: ["investigating", "is under investigation"],
};

export interface ImportOptions {
  holdings: Holdings;
  /** The system that the operator says it is about. `holdings` has no other. */
  system?: string;
  /** For a scan: its system, or true if it has none. */
  scanned?: { name: string; tags: string[] } | true;
  decisions: Iterable<Decision>;
  nextId: number;
  now: number;
  by: string;
  known(id: string): Decision["when_made"];
}

export interface Imported {
  /** The decisions to save. */
  changed: Decision[];
  report(findingsOf: (decision: Decision) => number): VexReport;
}

export async function importVex(document: VexDocument, options: ImportOptions): Promise<Imported> {
  const locator = new Locator(document, { ...options, isSettled: options.system !== undefined });
  const pacer = new Pacer();
  const all: Proposal[] = [];
  const rows: { statement: Statement; proposals: Proposal[]; why: Set<string> }[] = [];
  for (const statement of document.statements) {
    const [start, why] = [all.length, new Set<string>()];
    const given = flawIds(statement);
    const ids = given.map((id) => id.toUpperCase());
    const fault = faultOf(statement, given);
    if (fault) why.add(fault);
    for (const subject of fault ? [] : statement.subjects) {
      const matches = asExported(subject, options) ?? await matchSubject(subject, { ...options, locator, ids });
      for (const match of matches) {
        const results = typeof match === "string" ? [match] : idsToDecide(given, match)
          .map((id) => propose({ id, ids, match, subject, statement, author: document.author }, options));
        for (const result of results) typeof result === "string" ? why.add(result) : all.push(result);
        if (all.length > MAX_PROPOSALS) throw invalidVex(`It would make over ${MAX_PROPOSALS} decisions. Split it.`);
        if (pacer.isDue) await pacer.pause();
      }
    }
    rows.push({ statement, proposals: all.slice(start), why });
  }
  const changed = await paced(merge(all, options));
  return {
    changed,
    report(findingsOf): VexReport {
      const statements = rows.map((row) => rowOf(row, findingsOf));
      return {
        format: document.format,
        made: all.filter(({ result }) => result === "made").length,
        ended: changed.filter(({ ended_at }) => ended_at).length,
        unmatched: statements.filter(({ result }) => result === "unmatched").length,
        statements,
      };
    },
  };
}

/** A CVE's other CVEs are related flaws, and not its aliases. */
function flawIds({ ids }: Statement): string[] {
  const given = ids.filter(Boolean).slice(0, MAX_IDS);
  return given.filter((id, place) => place === 0 || !parseCveId(given[0]!) || !parseCveId(id));
}

function faultOf({ status, subjects }: Statement, ids: string[]): string | undefined {
  if (ids.length === 0) return "It names no flaw.";
  if (!status) return "It lists the flaw, and gives no status.";
  return subjects.length === 0 ? "It names no product or version that has this status." : undefined;
}

/** Redoubt's own statements say where they hold. A scan with no system goes by the product, as for any other. */
function asExported({ scope }: Subject, { system, scanned }: ImportOptions): (Match | string)[] | undefined {
  if (!scope || (scanned === true && !reaches(scope, undefined))) return undefined;
  const isElsewhere = typeof scanned === "object"
    ? !reaches(scope, scanned)
    : system && scope.system && folded(system) !== folded(scope.system);
  return [isElsewhere ? `It is about ${quote(scope.system ?? `the tag ${scope.tag}`)}.` : { ...scope, installed: [] }];
}

function propose(
  given: { id: string; ids: string[]; match: Match; subject: Subject; statement: Statement; author?: string },
  { now, by, known }: ImportOptions,
): Proposal | string {
  const { id, ids, match, subject, statement: { details = {}, ...statement } } = given;
  const [status, words] = DECISIONS[statement.status!];
  const author = given.author?.slice(0, 200) || undefined;
  const { data: request, error } = decisionRequestSchema.safeParse({
    ...match,
    id,
    status: details.status ?? status,
    justification: details.justification ?? statement.justification,
    reason: statement.reason.slice(0, MAX_REASON) || `${author ?? "A VEX document"} states that it ${words}.`,
    expires: details.expires,
  });
  if (error) return `Its ${String(error.issues[0]!.path[0])} ${error.issues[0]!.message}.`;
  const created_at = new Date(now).toISOString();
  const product = match.product ?? details.product;
  const decision: Decision = {
    decision_id: 0,
    ...request,
    expires: request.expires && isoTime(request.expires),
    created_at,
    created_by: by,
    when_made: details.when_made ?? known(id),
    vex: { status: statement.status!, stated_at: statement.time ?? created_at, author, product },
  };
  const lapse = lapseOf(decision, known(id), now);
  if (lapse) return `The decision has lapsed: ${lapse.replace("_", " ")}.`;
  const found = match.installed.flatMap(({ flaws }) => flaws).filter((own) => own.includes(id.toUpperCase()));
  const aliases = [...ids, ...found.flat()].filter((alias) => !parseCveId(alias) || !parseCveId(id));
  return { decision, aliases, isDated: statement.time !== undefined, isExported: subject.scope !== undefined };
}

function whySuperseded({ wasRemoved }: Proposal): string {
  return wasRemoved
    ? 'Its decision was removed. To make it again, use "redoubt decision add".'
    : "A later statement or decision says otherwise.";
}

function rowOf(
  { statement, proposals, why }: { statement: Statement; proposals: Proposal[]; why: Set<string> },
  findingsOf: (decision: Decision) => number,
): VexReport["statements"][number] {
  const few = (texts: (string | undefined)[]): string[] =>
    [...new Set(texts)].filter((text) => !!text).slice(0, FEW) as string[];
  const decisions = [...new Set(proposals.flatMap(({ standing }) => standing ?? []))];
  const results = new Set(proposals.map(({ result }) => result));
  return {
    id: (statement.ids.find(Boolean) ?? "").slice(0, 200),
    status: statement.status,
    products: few(
      statement.subjects.map(({ scope, product, component }) =>
        scope ? scope.system ?? scope.package : describe(product ?? component ?? {})
      ),
    ),
    result: (["made", "unchanged", "superseded"] as const).find((each) => results.has(each)) ?? "unmatched",
    decision_ids: decisions.map(({ decision_id }) => decision_id),
    systems: few(decisions.map(({ system }) => system)),
    findings: decisions.reduce((sum, decision) => sum + findingsOf(decision), 0),
    why: few([...proposals.filter(({ result }) => result === "superseded").map(whySuperseded), ...why]),
  };
}
