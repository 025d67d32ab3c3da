/** Which decision covers a finding. */
import { type Decision, folded, type Package } from "../model/mod.ts";
import { type PackageTest, packageTest } from "./package_test.ts";

const NONE: Decision[] = [];

/** The decisions in force, by the flaw that each is about. */
export class DecisionIndex {
  readonly #byFlaw = new Map<string, { decision: Decision; fits: PackageTest }[]>();

  constructor(decisions: Iterable<Decision>) {
    for (const decision of decisions) {
      if (decision.ended_at) continue;
      const id = decision.id.toUpperCase();
      const entry = { decision, fits: packageTest(decision.package, decision.version) };
      this.#byFlaw.get(id)?.push(entry) ?? this.#byFlaw.set(id, [entry]);
    }
  }

  /**
   * Those about a flaw in a package, wherever it is installed. `ids` are all the flaw's, in upper case. On a system, the
   * first that {@link reaches} it wins: the narrowest, then the newest.
   */
  about(ids: string[], pkg: Package, sourcePackage?: string): Decision[] {
    if (this.#byFlaw.size === 0 || !ids.some((id) => this.#byFlaw.has(id))) return NONE;
    return ids.flatMap((id) => this.#byFlaw.get(id) ?? []).filter(({ fits }) => fits(pkg, sourcePackage))
      .map(({ decision }) => decision)
      .sort((a, b) => narrowness(b) - narrowness(a) || b.decision_id - a.decision_id);
  }
}

/** A system is narrower than a tag, and a tag than the site. Within each, one version is narrower than all. */
function narrowness({ system, tag, version }: Decision): number {
  return (system ? 4 : 0) + (tag ? 2 : 0) + (version ? 1 : 0);
}

/** With no system, as in a scan that keeps nothing, only a decision for the whole site reaches it. */
export function reaches(
  { system, tag }: Pick<Decision, "system" | "tag">,
  target: { name: string; tags: string[] } | undefined,
): boolean {
  if (!target) return !system && !tag;
  return (!system || folded(system) === folded(target.name)) &&
    (!tag || target.tags.some((own) => folded(own) === folded(tag)));
}

/** Whether it takes a finding out of the open ones. */
export function isTriaging(decision: Decision | undefined): boolean {
  return decision !== undefined && decision.status !== "investigating";
}

/** Why a decision no longer holds, given what is known of its flaw now. */
export function lapseOf(
  { status, expires, when_made }: Decision,
  flaw: { cisa_kev?: boolean; has_exploit?: boolean },
  now: number,
): Decision["ended_because"] {
  if (expires && Date.parse(expires) <= now) return "expired";
  if (status !== "accepted") return undefined;
  if (flaw.cisa_kev && !when_made.cisa_kev) return "entered_kev";
  return flaw.has_exploit && !when_made.has_exploit ? "gained_exploit" : undefined;
}
