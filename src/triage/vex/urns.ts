/** Ids that hold what VEX has no member for, so that an exported document reads back to the same decisions. */
import { type Decision, DECISION_STATUSES, type VexStatus } from "../../model/mod.ts";
import type { Scope, Statement } from "./statement.ts";

const STATUS_OF: Record<Decision["status"], VexStatus> = {
  not_affected: "not_affected",
  false_positive: "not_affected",
  accepted: "affected",
  investigating: "under_investigation",
};

export function vexStatusOf({ status, vex }: Decision): VexStatus {
  return vex?.status ?? STATUS_OF[status];
}

export function statedAt({ vex, created_at }: Decision): string {
  return vex?.stated_at ?? created_at;
}

export function urn(kind: "decision" | "package" | "systems", members: Record<string, unknown>): string {
  const given = Object.entries(members).filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  return `urn:redoubt:${kind}:${new URLSearchParams(given)}`;
}

function membersOf(kind: string, id: string): Record<string, string | undefined> | undefined {
  const prefix = `urn:redoubt:${kind}:`;
  return id.startsWith(prefix) ? Object.fromEntries(new URLSearchParams(id.slice(prefix.length))) : undefined;
}

export function scopeUrn({ package: name, version, system, tag }: Scope): string {
  return urn("package", { name, version, system, tag });
}

export function scopeIn(id: string): Scope | undefined {
  const { name, version, system, tag } = membersOf("package", id) ?? {};
  return name ? { package: name, version, system, tag } : undefined;
}

export function decisionUrn({ decision_id, status, justification, expires, when_made, vex }: Decision): string {
  const known = status === "accepted" && when_made;
  return urn("decision", { id: decision_id, status, justification, expires, ...known, product: vex?.product });
}

/** Nothing if the statement's status has been edited since, because that is what its readers see. */
export function detailsIn(id: string, stated: VexStatus | undefined): Statement["details"] {
  const { justification, expires, cisa_kev, has_exploit, product, ...members } = membersOf("decision", id) ?? {};
  const status = DECISION_STATUSES.find((each) => each === members.status);
  if (!status) return undefined;
  if (STATUS_OF[status] !== stated) return { product };
  const when_made = status === "accepted" ? { cisa_kev: !!cisa_kev, has_exploit: !!has_exploit } : undefined;
  return { status, justification, expires, when_made, product };
}
