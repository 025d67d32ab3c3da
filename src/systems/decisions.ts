/** Makes, lists and ends the site's decisions. */
import { parseTime, RedoubtError } from "../base/mod.ts";
import type { Dataset } from "../dataset/mod.ts";
import {
  type Decision,
  type DecisionRequest,
  type DecisionRow,
  type DecisionsQuery,
  folded,
  type PageQuery,
  parseCveId,
} from "../model/mod.ts";
import { lapseOf, productLabels, reaches } from "../triage/mod.ts";
import type { Edit } from "./edit.ts";
import { type Rows, rowsFrom } from "./finding_rows.ts";
import { requireSystem, select } from "./select.ts";
import { isoOf, type SiteState, type System } from "./state.ts";

const MAX_DECISIONS = 200_000;

type Known = Decision["when_made"];

/** What is known now of a flaw that is given by any of its ids: from the kept findings, else from the snapshot. */
export function knowledgeOf(state: SiteState, dataset: Dataset | undefined): (id: string) => Known {
  let cves: Map<string, string> | undefined;
  return (id) => {
    cves ??= new Map(
      [...state.details.values()].flatMap(({ ids, row }) => row.cve_id ? ids.map((each) => [each, row.cve_id!]) : []),
    );
    const cve = parseCveId(id) ?? cves.get(id.toUpperCase()) ??
      dataset?.products?.advisory(id)?.aliases?.find(parseCveId);
    const facts = cve === undefined ? [] : [state.flaws.get(cve), dataset?.cves?.summary(cve)];
    return { cisa_kev: facts.some((flaw) => flaw?.cisa_kev), has_exploit: facts.some((flaw) => flaw?.has_exploit) };
  };
}

/** Checks the requests, and gives the decisions that they would be. */
export function newDecisions(
  { state, at }: Edit,
  requests: DecisionRequest[],
  { by, known }: { by: string; known: (id: string) => Known },
): Decision[] {
  requireRoomFor(state, requests.length);
  return requests.map((request, place) => {
    const expires = request.expires === undefined ? undefined : parseTime(request.expires)!;
    if (expires !== undefined && expires <= at) {
      throw new RedoubtError("validation_error", "expires must be in the future.");
    }
    return {
      decision_id: state.decisions.size + place + 1,
      ...request,
      id: parseCveId(request.id) ?? request.id,
      expires: expires === undefined ? undefined : isoOf(expires),
      created_at: isoOf(at),
      created_by: by,
      when_made: known(request.id),
    };
  });
}

export function requireRoomFor(state: SiteState, more: number): void {
  if (state.decisions.size + more > MAX_DECISIONS) {
    throw new RedoubtError("site_full", `A site can have ${MAX_DECISIONS} decisions, ended ones included.`);
  }
}

export function requireDecision(state: SiteState, id: number): Decision {
  const decision = state.decisions.get(id);
  if (decision && !decision.ended_at) return decision;
  const problem = decision ? `Decision ${id} has already ended` : "There is no such decision";
  throw new RedoubtError("decision_not_found", `${problem}. See "redoubt decision list".`);
}

/** The decisions in force that no longer hold, each with its cause. */
export function lapsing(state: SiteState, now: number, known: (id: string) => Partial<Known>): Decision[] {
  return [...state.decisions.values()].flatMap((decision) => {
    if (decision.ended_at || (!decision.expires && decision.status !== "accepted")) return [];
    const ended_because = lapseOf(decision, known(decision.id), now);
    return ended_because ? { ...decision, ended_at: isoOf(now), ended_because } : [];
  });
}

/** A statement about a product ends when the system's inventory is of another product or version. */
export function outdatedOn({ state, at }: Edit, { name, parts }: System): Decision[] {
  const labels = parts.flatMap(({ subject }) => subject ? productLabels(subject) : []);
  return [...state.decisions.values()]
    .filter(({ ended_at, vex, system = "" }) =>
      !ended_at && vex?.product && folded(system) === folded(name) && !labels.includes(vex.product)
    )
    .map((decision) => ({ ...decision, ended_at: isoOf(at), ended_because: "product_changed" }));
}

export function endLapsed(edit: Edit, lapsed: Decision[]): void {
  for (const decision of lapsed) {
    const { decision_id, id, package: name, system, tag, ended_because } = decision;
    edit.saveDecision(decision);
    edit.events.push({ type: "decision.lapsed", decision_id, id, package: name, system, tag, because: ended_because! });
  }
}

/** The newest first. */
export function decisionRows(state: SiteState, query: Omit<DecisionsQuery, keyof PageQuery>): Rows<DecisionRow> {
  const system = query.system === undefined ? undefined : requireSystem(state, query.system);
  const decisions = [...state.decisions.values()].reverse().filter((decision) =>
    (query.state === "all" || (decision.ended_at !== undefined) === (query.state === "ended")) &&
    (query.id === undefined || decision.id.toUpperCase() === query.id.toUpperCase()) &&
    (query.site_wide === undefined || query.site_wide === reaches(decision, undefined)) &&
    (!system || reaches(decision, system))
  );
  return rowsFrom(decisions, withCoverage(state));
}

/** Adds to a decision the number of findings on which it is the one that wins. */
export function withCoverage(state: SiteState): (decision: Decision) => DecisionRow {
  let covered: Map<number, number> | undefined;
  return (decision) => {
    if (!covered) {
      covered = new Map();
      for (
        const { decision, systems } of [...select(state, { state: "open" }), ...select(state, { state: "triaged" })]
      ) {
        if (decision) covered.set(decision.decision_id, (covered.get(decision.decision_id) ?? 0) + systems.length);
      }
    }
    return { ...decision, findings: covered.get(decision.decision_id) ?? 0 };
  };
}
