/** Decisions as OpenVEX 0.2 and as CycloneDX 1.6. */
import { randomUUID } from "node:crypto";
import type { Work } from "../../base/mod.ts";
import { type Decision, folded, type VexExportQuery } from "../../model/mod.ts";
import { parsePurl } from "../../naming/mod.ts";
import { VERSION } from "../../platform/mod.ts";
import { packageTest } from "../package_test.ts";
import type { Holdings } from "./holdings.ts";
import { asPackage, decisionName } from "./product.ts";
import { decisionUrn, scopeUrn, statedAt, urn, vexStatusOf } from "./urns.ts";

/** OpenVEX's justifications, each with the nearest of CycloneDX's. The first row that has a label translates it. */
const JUSTIFICATIONS = [
  ["vulnerable_code_not_present", "code_not_present"],
  ["component_not_present", "code_not_present"],
  ["vulnerable_code_not_in_execute_path", "code_not_reachable"],
  ["vulnerable_code_cannot_be_controlled_by_adversary", "requires_environment"],
  ["vulnerable_code_cannot_be_controlled_by_adversary", "requires_configuration"],
  ["vulnerable_code_cannot_be_controlled_by_adversary", "requires_dependency"],
  ["inline_mitigations_already_exist", "protected_by_mitigating_control"],
  ["inline_mitigations_already_exist", "protected_by_compiler"],
  ["inline_mitigations_already_exist", "protected_at_runtime"],
  ["inline_mitigations_already_exist", "protected_at_perimeter"],
];
const STATES = {
  not_affected: "not_affected",
  fixed: "resolved",
  affected: "exploitable",
  under_investigation: "in_triage",
};

export interface WriteOptions extends VexExportQuery {
  holdings: Holdings;
  now: number;
}

/** A decision with the purls by which other tools know its package, and the product that it holds in. */
interface Entry {
  decision: Decision;
  purls: string[];
  productPurl?: string;
}

export function* writeVex(decisions: Decision[], { format, system, holdings, now }: WriteOptions): Work<object> {
  const purlOfSystem = new Map(
    holdings.systems.map((
      { name, parts },
    ) => [folded(name!), parts.length === 1 ? parts[0]!.subject?.purl : undefined]),
  );
  const entries: Entry[] = [];
  for (const decision of decisions) {
    const productPurl = purlOfSystem.get(folded(decision.system ?? system ?? ""));
    entries.push({ decision, purls: purlsOf(decision, holdings), productPurl });
    yield;
  }
  const [id, timestamp] = [`urn:uuid:${randomUUID()}`, new Date(now).toISOString()];
  if (format === "openvex") {
    const header = { "@context": "https://openvex.dev/ns/v0.2.0", "@id": id, author: "Redoubt", timestamp, version: 1 };
    return { ...header, tooling: `Redoubt ${VERSION}`, statements: entries.map(statementOf) };
  }
  const tools = { components: [{ type: "application", name: "redoubt", version: VERSION }] };
  const product = system && { type: "application", name: system, purl: purlOfSystem.get(folded(system)) };
  return {
    ...{ bomFormat: "CycloneDX", specVersion: "1.6", serialNumber: id, version: 1 },
    metadata: { timestamp, tools, component: product },
    components: [...new Map(entries.map((entry) => [scopeUrn(entry.decision), componentOf(entry)])).values()],
    vulnerabilities: decisions.map(vulnerabilityOf),
  };
}

/** A name stands for the installed packages that have it and the flaw. Tools compare versions as text. */
function purlsOf({ id, package: name, version }: Decision, holdings: Holdings): string[] {
  const named = parsePurl(name) && asPackage({ purl: name });
  const [fits, wanted] = [packageTest(name, version), version ?? named?.version];
  const at = (purl: string, own: string | undefined): string =>
    purl.replace(/#|$/, (end) => (wanted && own ? `@${encodeURIComponent(own)}` : "") + end);
  const purls = holdings.withFlaw([id.toUpperCase()]).map(({ resolved }) => resolved)
    .filter((pkg) => pkg.namedBy === "purl" && fits(pkg))
    .map((pkg) => at(decisionName(pkg), parsePurl(pkg.purls[0]!)?.version || pkg.version));
  return purls.length > 0 || !named ? [...new Set(purls)] : [at(decisionName(named), wanted)];
}

function statementOf({ decision, purls, productPurl }: Entry): object {
  const { id, system, tag, reason } = decision;
  const status = vexStatusOf(decision);
  const named = (id: string, purl?: string): object => ({ "@id": id, identifiers: purl ? { purl } : undefined });
  const packages = (purls.length > 0 ? purls : [undefined]).map((purl) => named(scopeUrn(decision), purl));
  const member = { not_affected: "impact_statement", affected: "action_statement" }[status as string] ?? "status_notes";
  return {
    "@id": decisionUrn(decision),
    vulnerability: { name: id },
    timestamp: statedAt(decision),
    products: system || tag
      ? [{ ...named(urn("systems", { system, tag }), productPurl), subcomponents: packages }]
      : packages,
    status,
    justification: status === "not_affected" ? justificationOf(decision, 0) : undefined,
    [member]: reason,
  };
}

function componentOf({ decision, purls }: Entry): object {
  const { package: name, version, system, tag } = decision;
  const properties = Object.entries({ system, tag }).filter(([, value]) => value)
    .map(([name, value]) => ({ name: `redoubt:${name}`, value }));
  const purl = purls.length === 1 ? purls[0] : undefined;
  return { "bom-ref": scopeUrn(decision), type: "library", name, version, purl, properties };
}

function vulnerabilityOf(decision: Decision): object {
  const status = vexStatusOf(decision);
  return {
    "bom-ref": decisionUrn(decision),
    id: decision.id,
    analysis: {
      state: status === "not_affected" ? decision.status : STATES[status],
      justification: status === "not_affected" ? justificationOf(decision, 1) : undefined,
      response: decision.status === "accepted" ? ["will_not_fix"] : undefined,
      detail: decision.reason,
      lastUpdated: statedAt(decision),
    },
    affects: [{ ref: scopeUrn(decision) }],
  };
}

function justificationOf({ justification = "" }: Decision, column: 0 | 1): string | undefined {
  return JUSTIFICATIONS.find((row) => row.includes(justification))?.[column];
}
