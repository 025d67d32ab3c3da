/** Systems and their components as the API's rows. */
import { compareValues } from "../base/mod.ts";
import {
  type ComponentRow,
  type ComponentsQuery,
  echoOf,
  folded,
  type PageQuery,
  type SystemDetail,
  type SystemRow,
  type SystemsQuery,
} from "../model/mod.ts";
import { parsePurl } from "../naming/mod.ts";
import { unreadRows } from "../report/mod.ts";
import { packageTest } from "../triage/mod.ts";
import { type Tally, tallyOf } from "./counts.ts";
import { inOrderOfName, type Rows, rowsFrom } from "./finding_rows.ts";
import { installedIn, scopeOf } from "./select.ts";
import { isoOf, isOpen, type KeptPackage, packagesOf, type Part, type SiteState, type System } from "./state.ts";

const MAX_WARNINGS = 100;
const BY_URGENCY = ["malicious", "cisa_kev", "critical", "high", "open"] as const;

/** The site, and the time before which a system's last upload makes it stale. */
export interface View {
  state: SiteState;
  staleBefore: number;
}

function systemRow({ state, staleBefore }: View, system: System, parts: Part[] = system.parts): SystemRow {
  return {
    name: system.name,
    tags: system.tags,
    parts: parts.map(({ name, updatedAt, packages, os, subject }) => ({
      name,
      updated_at: isoOf(updatedAt),
      components: packages.length,
      os: os && `${os.name} ${os.version}`.trim(),
      subject: subject && { name: subject.name, version: subject.version, purl: subject.purl },
    })),
    created_at: isoOf(system.createdAt),
    updated_at: isoOf(system.updatedAt),
    stale: system.updatedAt < staleBefore,
    components: parts === system.parts ? system.packages.length : packagesOf(parts).length,
    ...tallyOf(state, system, parts),
  };
}

export function systemDetail(view: View, system: System, parts: Part[] = system.parts): SystemDetail {
  const notes = packagesOf(parts).map(({ notes }) => notes);
  const warnings = new Set([...parts, ...notes].flatMap(({ warnings = [] }) => warnings));
  // Each package of a distribution gives that distribution's date.
  const endings = new Map(
    notes.flatMap(({ end_of_life = [] }) => end_of_life).map((row) => [JSON.stringify(row), row]),
  );
  return {
    ...systemRow(view, system, parts),
    unchecked_components: [...notes.flatMap(({ unchecked = [] }) => unchecked), ...parts.flatMap(unreadRows)],
    undecided_flaws: notes.flatMap(({ undecided = [] }) => undecided).sort((a, b) => +b.cisa_kev - +a.cisa_kev),
    end_of_life: [...endings.values()],
    warnings: [...warnings].slice(0, MAX_WARNINGS),
    judged_with: view.state.judging!.snapshot,
  };
}

/** The most urgent first. */
export function systemRows(
  view: View,
  { tag, q, stale, unchecked }: Omit<SystemsQuery, keyof PageQuery>,
): Rows<SystemRow> {
  const { state, staleBefore } = view;
  const text = q && folded(q);
  const hasGaps = (tally: Tally): boolean => tally.unchecked + tally.undecided > 0;
  const systems = (scopeOf(state, { tag }) ?? [...state.systems.values()])
    .filter(({ name, tags }) => !text || [name, ...tags].some((each) => folded(each).includes(text)))
    .filter(({ updatedAt }) => stale === undefined || updatedAt < staleBefore === stale)
    .map((system) => ({ system, tally: tallyOf(state, system) }))
    .filter(({ tally }) => unchecked === undefined || hasGaps(tally) === unchecked);
  systems.sort((a, b) => {
    for (const kind of BY_URGENCY) {
      if (a.tally.findings[kind] !== b.tally.findings[kind]) return b.tally.findings[kind] - a.tally.findings[kind];
    }
    return compareValues(a.system.name, b.system.name);
  });
  return rowsFrom(systems, ({ system }) => systemRow(view, system));
}

/** By name, then version, then system. */
export function componentRows(state: SiteState, query: Omit<ComponentsQuery, keyof PageQuery>): Rows<ComponentRow> {
  const fits = nameTest(query.name);
  const label = ([{ resolved }]: [KeptPackage, System[]]): string => `${echoOf(resolved).slug}\n${resolved.version}`;
  const installed = installedIn(state, scopeOf(state, query)).filter(([pkg]) => fits(pkg))
    .sort((a, b) => compareValues(label(a), label(b)) || a[0].id - b[0].id);
  return {
    total: installed.reduce((sum, [, systems]) => sum + systems.length, 0),
    *from(offset): Iterable<ComponentRow> {
      for (const [pkg, all] of installed) {
        const systems = offset < all.length ? inOrderOfName(all).slice(offset) : [];
        offset = Math.max(0, offset - all.length);
        for (const system of systems) yield componentRow(pkg, system);
      }
    },
  };
}

function componentRow(pkg: KeptPackage, system: System): ComponentRow {
  const { listed: { vendor, product }, purls: [purl] } = pkg.resolved;
  return {
    system: system.name,
    ...echoOf(pkg.resolved),
    ...{ vendor, product, purl },
    parts: system.parts.filter(({ packages }) => packages.includes(pkg)).map(({ name }) => name),
    findings: pkg.findings.filter(isOpen).length,
    unchecked: pkg.notes.unchecked !== undefined,
  };
}

function nameTest(name: string | undefined): (pkg: KeptPackage) => boolean {
  if (name === undefined) return () => true;
  const isPackage = packageTest(name);
  if (parsePurl(name)) return ({ resolved }) => isPackage(resolved);
  const text = name.toLowerCase();
  return ({ resolved }) =>
    isPackage(resolved) ||
    [resolved.listed.slug, resolved.listed.product, resolved.source].some((own) => own?.toLowerCase().includes(text));
}
