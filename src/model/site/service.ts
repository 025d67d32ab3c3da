import type { Inventory } from "../inventory.ts";
import type { DecisionRequest, DecisionRow, DecisionsQuery } from "./decisions.ts";
import type { FindingRow, FindingsQuery, FlawGroup, UpgradeGroup } from "./findings.ts";
import type { List } from "./lists.ts";
import type { ReportQuery } from "./report.ts";
import type { Overview, ScopeQuery, SystemDetail, SystemRow, SystemsQuery } from "./systems.ts";
import type { VexExportQuery, VexImportQuery, VexReport } from "./vex.ts";

/** What a command asks of a site. A data directory and a server give the same answers. */
export interface SiteService extends AsyncDisposable {
  systems(query: SystemsQuery): Promise<List<SystemRow>>;
  system(name: string): Promise<SystemDetail>;
  upload(upload: { name: string; part: string; tags?: string[]; inventory: Inventory }): Promise<SystemDetail>;
  remove(name: string, part?: string): Promise<void>;
  overview(query: ScopeQuery): Promise<Overview>;
  findings(query: FindingsQuery): Promise<List<FindingRow | FlawGroup | UpgradeGroup>>;
  /** Every row, in pieces. */
  findingsCsv(query: FindingsQuery): Promise<Iterable<string | Uint8Array>>;
  report(query: ReportQuery): Promise<Iterable<string | Uint8Array>>;
  decisions(query: DecisionsQuery): Promise<List<DecisionRow>>;
  decide(request: DecisionRequest): Promise<DecisionRow>;
  endDecision(id: number): Promise<void>;
  importVex(file: Uint8Array, query: VexImportQuery): Promise<VexReport>;
  exportVex(query: VexExportQuery): Promise<object>;
}
