/** Adds statements to the decisions in force. The latest wins, whatever the order in which they are imported. */
import { compareValues, type Work } from "../../base/mod.ts";
import { sameVersion } from "../../inventory/mod.ts";
import { type Decision, folded } from "../../model/mod.ts";
import { packageId, parsePurl } from "../../naming/mod.ts";
import { isTriaging } from "../decisions.ts";
import { asPackage } from "./product.ts";
import { invalidVex } from "./statement.ts";
import { statedAt, vexStatusOf } from "./urns.ts";

/** Each is compared with all the others. */
const MAX_VERSIONS = 2000;

/** The decision that a statement asks for. */
export interface Proposal {
  decision: Decision;
  /** The flaw's other ids, in upper case. */
  aliases: string[];
  isDated: boolean;
  /** An exported decision for every version does not replace one for a single version, as it did not at its site. */
  isExported: boolean;
  result?: "made" | "unchanged" | "superseded";
  /** A person removed the decision that it made before. */
  wasRemoved?: boolean;
  /** The decision that now says what it does. */
  standing?: Decision;
}

interface Held {
  decision: Decision;
  time: string;
  /** Undefined for a package that is given by its name. */
  purl?: string;
}

/** Fills in each proposal's result, and gives the decisions that are new or changed. */
export function* merge(
  proposals: Proposal[],
  { decisions, nextId }: { decisions: Iterable<Decision>; nextId: number },
): Work<Decision[]> {
  const held = new Map<string, Held[]>();
  const removed = new Map<string, string>();
  const hold = (decision: Decision): void => {
    const { place, purl } = placeOf(decision);
    const [key, entry] = [place + decision.id.toUpperCase(), { decision, time: statedAt(decision), purl }];
    held.get(key)?.push(entry) ?? held.set(key, [entry]);
  };
  for (const decision of decisions) {
    if (!decision.ended_at) hold({ ...decision });
    else if (decision.vex && decision.ended_because === "removed") removed.set(wordsOf(decision), decision.ended_at);
    yield;
  }

  const changed = new Set<Decision>();
  const made: Decision[] = [];
  // At the same time, the statement that leaves a finding open wins.
  const order = (a: Decision, b: Decision): number =>
    compareValues(statedAt(b), statedAt(a)) || Number(isTriaging(a)) - Number(isTriaging(b));
  for (const proposal of proposals.toSorted((a, b) => order(a.decision, b.decision))) {
    const { decision, aliases, isDated, isExported } = proposal;
    const [{ place, purl }, time] = [placeOf(decision), statedAt(decision)];
    const rivals = [...new Set([decision.id.toUpperCase(), ...aliases])].flatMap((id) => held.get(place + id) ?? [])
      .filter((each) => !each.decision.ended_at && (!purl || !each.purl || purl === each.purl));
    if (rivals.length > MAX_VERSIONS) {
      throw invalidVex(`It decides on over ${MAX_VERSIONS} versions of one package for one flaw. Give a range.`);
    }
    const covers = (a: Decision, b: Decision): boolean =>
      a.version && b.version ? sameVersion(a.version, b.version) : !a.version && (!b.version || !isExported);
    const covering = rivals.filter((each) => covers(each.decision, decision));
    const twin = covering.findLast((each) =>
      covers(decision, each.decision) && saysTheSame(each.decision, decision) &&
      (!isExported || each.decision.package === decision.package)
    );
    const later = covering.find((each) =>
      (each.time > time || (each.time === time && (isTriaging(decision) || !isTriaging(each.decision)))) &&
      (!isExported || each.decision.package === decision.package)
    );
    const standing = twin && (!isDated || twin.time >= time) ? twin : later;
    if (standing) {
      const isSame = saysTheSame(standing.decision, decision);
      Object.assign(proposal, isSame ? { result: "unchanged", standing: standing.decision } : { result: "superseded" });
      if (standing.time < time) standing.time = time;
      yield;
      continue;
    }
    const removedAt = !twin && isTriaging(decision) && removed.get(wordsOf(decision));
    if (removedAt && (!isDated || time <= removedAt)) {
      Object.assign(proposal, { result: "superseded", wasRemoved: true });
      yield;
      continue;
    }
    for (const { decision: old, time: then } of rivals) {
      const isReplaced = old.vex && old !== twin?.decision && covers(decision, old) &&
        (then < time || (then === time && isTriaging(old) && !isTriaging(decision)));
      if (!isReplaced) continue;
      const end = { ended_at: decision.created_at, ended_by: decision.created_by, ended_because: "superseded" };
      changed.add(Object.assign(old, end));
    }
    // A new edition of a document repeats its statements, and only their time moves on.
    if (twin?.decision.vex && covering.every((each) => each === twin || each.decision.vex)) {
      changed.add(Object.assign(twin.decision, { vex: decision.vex }));
      twin.time = time;
      Object.assign(proposal, { result: "unchanged", standing: twin.decision });
    } else {
      hold(decision);
      made.push(decision);
      Object.assign(proposal, { result: "made", standing: decision });
    }
    yield;
  }
  made.reverse().forEach((decision, place) => decision.decision_id = nextId + place);
  return [...changed, ...made];
}

/** The same for the decisions that one statement makes at each import. */
function wordsOf({ id, package: name, version, system, tag, status, reason, vex }: Decision): string {
  return JSON.stringify([id, name, version, system, tag, status, reason, vex?.author]);
}

function saysTheSame(a: Decision, b: Decision): boolean {
  return a.status === b.status && a.expires === b.expires && vexStatusOf(a) === vexStatusOf(b);
}

/** `place` is the same for a package's purl and for its name. */
function placeOf({ package: name, system = "", tag = "" }: Decision): { place: string; purl?: string } {
  const parsed = parsePurl(name);
  const place = folded(JSON.stringify([system, tag, (parsed?.name ?? name).split(/[/:]/).at(-1)]));
  return { place, purl: parsed && packageId(asPackage({ purl: name }).key) + folded(parsed.namespace) };
}
