/** The questions that can be asked of a site. */
import { compareValues, groupBy, paced, RedoubtError } from "../base/mod.ts";
import {
  type ComponentRow,
  type ComponentsQuery,
  type Decision,
  type DecisionRow,
  type DecisionsQuery,
  echoOf,
  type FindingRow,
  type FindingsFilter,
  type FindingsQuery,
  type FlawGroup,
  folded,
  type Inventory,
  type List,
  type Overview,
  type PageQuery,
  type ScopeQuery,
  type SystemDetail,
  type SystemRow,
  type SystemsQuery,
  type UpgradeGroup,
  type VexExportQuery,
} from "../model/mod.ts";
import { reaches, writeVex } from "../triage/mod.ts";
import { totalOf } from "./counts.ts";
import { decisionRows } from "./decisions.ts";
import { findingRows, flawRows, type Rows, upgradeRows } from "./finding_rows.ts";
import { readInventory } from "./inventories.ts";
import { requireSystem, scopeOf, select } from "./select.ts";
import { isoOf } from "./state.ts";
import type { Storage } from "./storage.ts";
import { componentRows, systemDetail, systemRows, type View } from "./system_rows.ts";
import { readTrend } from "./trend.ts";
import { requirePart } from "./upload.ts";
import { holdingsOf } from "./vex.ts";

type Order = FindingsQuery["sort"];

export class SiteReader {
  constructor(private readonly storage: Storage, readonly view: View) {}

  /** The id of the snapshot that the findings rest on, and since when. Undefined until something is kept. */
  get judging(): { snapshot: string; builtAt: string; at: number } | undefined {
    return this.view.state.judging;
  }

  /** When anything last changed. */
  get asOf(): string {
    return isoOf(this.view.state.changedAt);
  }

  get activeDecisions(): Decision[] {
    return [...this.view.state.decisions.values()].filter(({ ended_at }) => !ended_at);
  }

  get names(): string[] {
    return [...this.view.state.systems.values()].map(({ name }) => name);
  }

  /** Whether that key sent every part of the system. */
  isSentBy(name: string, keyId: string): boolean {
    return requireSystem(this.view.state, name).parts.every((part) => part.keyId === keyId);
  }

  has(name: string): boolean {
    return this.view.state.system(name) !== undefined;
  }

  system(name: string): SystemDetail {
    return systemDetail(this.view, requireSystem(this.view.state, name));
  }

  systems(query: Omit<SystemsQuery, keyof PageQuery> = {}): Rows<SystemRow> {
    return systemRows(this.view, query);
  }

  components(query: Omit<ComponentsQuery, keyof PageQuery>): Rows<ComponentRow> {
    return componentRows(this.view.state, query);
  }

  findings(filter: FindingsFilter, order: Order = "urgency"): Rows<FindingRow> {
    return findingRows(select(this.view.state, filter), order);
  }

  flaws(filter: FindingsFilter, order: Order = "urgency"): Rows<FlawGroup> {
    return flawRows(select(this.view.state, filter), order);
  }

  upgrades(filter: FindingsFilter, order: Order = "urgency"): Rows<UpgradeGroup> {
    return upgradeRows(select(this.view.state, filter), order);
  }

  /** The rows that `GET /findings` has for a query. Those of one system say where in it each package was found. */
  async findingsFor({ group, sort, ...filter }: FindingsQuery): Promise<Rows<FindingRow | FlawGroup | UpgradeGroup>> {
    if (group) return group === "flaw" ? this.flaws(filter, sort) : this.upgrades(filter, sort);
    if (filter.system === undefined) return this.findings(filter, sort);
    const { packages } = await this.inventory(filter.system);
    const key = ({ slug, version }: { slug: string; version: string }): string => JSON.stringify([slug, version]);
    const copies = groupBy(packages.filter(({ locations }) => locations.length > 0), (pkg) => key(echoOf(pkg)));
    const rows = this.findings(filter, sort);
    return {
      total: rows.total,
      *from(offset): Iterable<FindingRow> {
        for (const row of rows.from(offset)) {
          yield { ...row, locations: copies.get(key(row))?.flatMap(({ locations }) => locations) };
        }
      },
    };
  }

  decisions(query: Omit<DecisionsQuery, keyof PageQuery>): Rows<DecisionRow> {
    return decisionRows(this.view.state, query);
  }

  /** The decisions in force, as a VEX document. */
  async vex({ format, system }: VexExportQuery): Promise<object> {
    const { state } = this.view;
    const target = system === undefined ? undefined : requireSystem(state, system);
    const decisions = this.activeDecisions.filter((decision) => !target || reaches(decision, target));
    if (decisions.length === 0 && format === "openvex") {
      throw new RedoubtError("decision_not_found", "There is no decision to export, and OpenVEX cannot be empty.");
    }
    const holdings = holdingsOf(this.storage, state, system);
    return await paced(writeVex(decisions, { format, system: target?.name, holdings, now: Date.now() }));
  }

  /** What is kept of a system, or of one of its parts. */
  inventory(name: string, part?: string): Promise<Inventory> {
    const system = requireSystem(this.view.state, name);
    return readInventory(this.storage, system, part === undefined ? system.parts : [requirePart(system, part)]);
  }

  totals(query: ScopeQuery = {}): Omit<Overview, "trend"> {
    const { state, staleBefore } = this.view;
    const systems = scopeOf(state, query) ?? [...state.systems.values()];
    const tags = [...groupBy(systems.flatMap(({ tags }) => tags), folded).values()];
    return {
      systems: systems.length,
      stale_systems: systems.filter(({ updatedAt }) => updatedAt < staleBefore).length,
      components: systems.reduce((sum, { packages }) => sum + packages.length, 0),
      ...totalOf(state, systems),
      tags: tags.map((uses) => ({ name: uses[0]!, systems: uses.length })).sort((a, b) =>
        compareValues(a.name, b.name)
      ),
      judged_with: state.judging?.snapshot ?? null,
      has_kev_data: state.judging?.contents.kev !== 0,
      judged_at: state.judging ? isoOf(state.judging.at) : null,
    };
  }

  async overview(query: ScopeQuery = {}): Promise<Overview> {
    return { ...this.totals(query), trend: await readTrend(this.storage, scopeOf(this.view.state, query)) };
  }

  /** One page, in the API's envelope. */
  page<Row>(rows: Rows<Row>, query: PageQuery): List<Row> {
    const data: Row[] = [];
    for (const row of rows.from((query.page - 1) * query.limit)) if (data.push(row) === query.limit) break;
    return this.envelope({ data, total: rows.total }, query);
  }

  envelope<Row>({ data, total }: Pick<List<Row>, "data" | "total">, { page, limit }: PageQuery): List<Row> {
    return { data, total, count: total, page, limit, total_pages: Math.ceil(total / limit), as_of: this.asOf };
  }
}
