/** Writes the `affected` and `advisory` tables. */
import { createHash } from "node:crypto";
import {
  type Advisory,
  type AffectedProduct,
  type Coverage,
  type CveFacts,
  type Description,
  isMalwareReport,
  isVendorSpace,
  type Statement,
} from "../../model/mod.ts";
import type { RowWriter } from "../rows.ts";
import { withUnlistedBranchesUnsure } from "./go_branches.ts";
import { kevStatements } from "./kev.ts";
import { type Learnt, Links } from "./links.ts";
import { withRanges } from "./ranges.ts";
import { claimsByProduct } from "./rows.ts";
import { affectedProducts, siteStatements, vendorStatements } from "./statements.ts";

export interface AffectedSummary {
  products: AffectedProduct[];
  /** What advisories say of the flaw itself, best first: it fills what NVD and the CVE list leave empty. */
  descriptions: Description[];
  /** Changes whenever what a scan would match changes; `""` if nothing can match. */
  digest: string;
}

/** What one job found out that is needed for the `naming` table. */
export interface AffectedNotes {
  learnt: Learnt;
  rejected: string[];
  coverage: [space: string, Coverage][];
  canMatch: boolean;
}

const DIGEST_LENGTH = 16;

export class AffectedWriter {
  readonly #links = new Links();
  readonly #rejected: string[] = [];
  readonly #coverage = new Map<string, Coverage>();
  /** An advisory that several CVEs share is the same object each time. */
  readonly #ranged = new WeakMap<Advisory, Statement[]>();
  #canMatch = false;

  constructor(readonly rows: RowWriter) {}

  /** Called once for each CVE that gets a record. A rejected one is summarised but never matches. */
  addCve(id: string, facts: CveFacts, { rejected }: { rejected: boolean }): AffectedSummary {
    const advisories = facts.advisory ?? [];
    const upstream = vendorStatements(facts);
    const own = this.#statementsOf(advisories.filter((advisory) => advisory.id === id));
    const others = this.#statementsOf(advisories.filter((advisory) => advisory.id !== id));
    const site = siteStatements(id, facts);
    const products = affectedProducts([...site, ...upstream, ...others, ...own]);
    // A distribution's page and Anchore's file quote the CVE's own text, which an ecosystem's advisory does not.
    const descriptions = [...facts.cpe_override ?? [], ...advisories].flatMap(({ description }) => description ?? []);
    if (rejected) {
      this.#rejected.push(id);
      return { products, descriptions, digest: "" };
    }
    this.#links.learn([...site, ...upstream]);
    const named = [...site, ...upstream, ...kevStatements(facts.kev ?? [], [...upstream, ...others, ...own])];
    this.#putDetails(id, advisories.filter((advisory) => advisory.id === id));
    // Other advisories' rows are written once, by `addAdvisory`, however many CVEs each has.
    const lines = this.#putRows(id, [...named, ...own]);
    for (const [key, claims] of claimsByProduct(others)) lines.push(key + JSON.stringify(claims));
    return { products, descriptions, digest: digestOf(lines) };
  }

  /** Called once for each advisory with an id of its own, with all its parts. */
  addAdvisory(parts: Advisory[]): void {
    const { id } = parts[0]!;
    this.#putRows(id, parts.flatMap(rangedStatements));
    this.#putDetails(id, parts);
  }

  notes(): AffectedNotes {
    return {
      learnt: this.#links.learnt(),
      rejected: this.#rejected,
      coverage: [...this.#coverage],
      canMatch: this.#canMatch,
    };
  }

  #statementsOf(advisories: Advisory[]): Statement[] {
    return advisories.flatMap((advisory) => {
      if (!this.#ranged.has(advisory)) this.#ranged.set(advisory, rangedStatements(advisory));
      return this.#ranged.get(advisory)!;
    });
  }

  /** The first rating among the records of one id, with the aliases of them all. */
  #putDetails(id: string, records: Advisory[]): void {
    const all = records.flatMap(({ details }) => details ?? []);
    const details = all.find(({ severity }) => severity !== "NONE") ?? all[0];
    if (!details) return;
    const aliases = [...new Set(all.flatMap(({ aliases = [] }) => aliases))].sort();
    this.rows.put("advisory", id, aliases.length > 0 ? { ...details, aliases } : details);
  }

  /** Returns a line for each row, for the digest. */
  #putRows(id: string, statements: Statement[]): string[] {
    const lines: string[] = [];
    for (const [key, claims] of claimsByProduct(statements)) {
      const json = JSON.stringify(claims);
      this.rows.putJson("affected", `${key}|${id}`, json);
      lines.push(key + json);
    }
    for (const { space, source } of statements) {
      this.#canMatch ||= source !== "kev";
      if (isVendorSpace(space)) continue;
      const coverage = this.#coverage.get(space) ?? { records: 0, errata: 0 };
      if (isMalwareReport(id)) coverage.malicious = (coverage.malicious ?? 0) + 1;
      else if (source !== "site") coverage[source === "erratum" ? "errata" : "records"]++;
      this.#coverage.set(space, coverage);
    }
    return lines;
  }
}

function rangedStatements({ statements }: Advisory): Statement[] {
  return withUnlistedBranchesUnsure(statements.map(withRanges));
}

function digestOf(lines: string[]): string {
  if (lines.length === 0) return "";
  return createHash("sha256").update(lines.sort().join("\n")).digest("base64url").slice(0, DIGEST_LENGTH);
}
