/** Replaces or removes one part of a system. */
import { groupBy, quote, RedoubtError, type Work } from "../base/mod.ts";
import { type Component, folded, type Inventory, type Package, warningText, withoutPlaces } from "../model/mod.ts";
import { contextOf } from "../scan/mod.ts";
import type { Edit } from "./edit.ts";
import { findingFor, isOpenIn } from "./history.ts";
import type { Judged, PackageJudge } from "./judge_package.ts";
import {
  identityOf,
  isOpen,
  type KeptPackage,
  newPackage,
  packageSlot,
  packagesOf,
  type Part,
  type System,
} from "./state.ts";

export const MAX_SYSTEMS = 50_000;
const MAX_PARTS = 100;
/** A fleet's hosts share most packages. This many distinct ones take about 2 GiB of memory. */
const MAX_PACKAGES = 1_000_000;

export interface Upload {
  name: string;
  part: string;
  /** Undefined keeps those that it has. */
  tags?: string[];
  inventory: Inventory;
  /** The key whose slot it takes. Undefined leaves it with the one that has it. */
  keyId?: string;
}

export interface Difference {
  opened: number;
  closed: number;
}

export function partOf(system: System | undefined, name: string): Part | undefined {
  return system?.parts.find((part) => folded(part.name) === folded(name));
}

export function requirePart(system: System, name: string): Part {
  const part = partOf(system, name);
  if (part) return part;
  throw new RedoubtError("system_not_found", `The system ${quote(system.name)} has no part ${quote(name)}.`);
}

/** The new part, with its packages judged. Nothing that readers see is changed. */
export function* preparePart(edit: Edit, judge: PackageJudge, upload: Upload): Work<{ part: Part; judged: Judged[] }> {
  const { packages, os, subject, unread, warnings } = upload.inventory;
  const system = edit.state.system(upload.name);
  const old = partOf(system, upload.part);
  requireRoom(edit, system, old);
  const installed = new Map(system?.packages.map((pkg) => [pkg.identity, pkg]));
  const contextFor = yield* contextOf(packages);
  const kept = new Map<string, KeptPackage>();
  const judged = new Map<KeptPackage, Judged>();
  for (const pkg of packages) {
    const [listed, context] = [sharedPartOf(pkg), contextFor(pkg)];
    const identity = identityOf(listed, context);
    if (kept.has(identity)) continue;
    const own = installed.get(identity) ?? edit.state.packages.get(identity) ??
      newPackage(edit.newId(), listed, context);
    kept.set(identity, own);
    if (own.judgingId !== judge.judging.id) judged.set(own, yield* judge.judge(own));
    yield;
  }

  const gone = groupBy(old?.packages.filter(({ identity }) => !kept.has(identity)) ?? [], ({ keyId }) => keyId);
  for (const [identity, pkg] of kept) {
    const replaced = installed.has(identity) ? undefined : gone.get(pkg.keyId);
    const heir = replaced && inheriting(edit, judge, { successor: judged.get(pkg) ?? { ...pkg, pkg }, replaced });
    if (!heir) continue;
    kept.set(identity, heir.pkg);
    judged.set(heir.pkg, heir);
    yield;
  }
  const about = { os, subject, unread, warnings: warnings.map(warningText), keyId: upload.keyId };
  const part = { name: old?.name ?? upload.part, updatedAt: edit.at, packages: [...kept.values()], ...about };
  return { part, judged: [...judged.values()] };
}

/**
 * A new version that can't be shown to be clear of the old one's flaws keeps them, unverified. That is this system's
 * history and not the package's, so the package is copied.
 */
function inheriting(
  edit: Edit,
  judge: PackageJudge,
  { successor, replaced }: { successor: Judged; replaced: KeptPackage[] },
): Judged | undefined {
  const inherited = new Map(
    replaced.flatMap(({ findings }) => findings)
      .filter((finding) => isOpen(finding) && !isOpenIn(successor, finding) && !judge.clears(successor.pkg, finding))
      .map((each) => [each.flaw, { ...each, unverifiedSince: judge.lastConfirmed(each), isInherited: true }]),
  );
  if (inherited.size === 0) return undefined;
  const { identity, resolved, context } = successor.pkg;
  const ids = replaced.map(({ id }) => id);
  const findings = [...inherited.values()];
  const shared = edit.state.packages.get(packageSlot({ identity, replaced: ids }));
  if (shared?.judgingId === judge.judging.id && findings.every((finding) => isOpenIn(shared, finding))) {
    return { ...shared, pkg: shared };
  }
  const pkg = newPackage(edit.newId(), resolved.listed, context);
  pkg.replaced = shared ? [...ids, pkg.id] : ids;
  const own = successor.findings.filter((finding) => !findingFor(findings, finding));
  return { pkg, findings: [...findings, ...own], notes: successor.notes };
}

/** Gives a system these parts, and notes which packages came and went. */
export function setParts(edit: Edit, system: System, parts: Part[]): Difference {
  const [before, packages] = [new Set(system.packages), packagesOf(parts)];
  const after = new Set(packages);
  const added = packages.filter((pkg) => !before.has(pkg));
  const removed = system.packages.filter((pkg) => !after.has(pkg));
  const changedKeys = new Set([...added, ...removed].map(({ keyId }) => keyId));
  const [had, has] = [system.packages, packages].map((all) =>
    new Set(
      all.filter(({ keyId }) => changedKeys.has(keyId))
        .flatMap(({ keyId, findings }) => findings.filter(isOpen).map(({ flaw }) => keyId + flaw.id)),
    )
  ) as [Set<string>, Set<string>];
  for (const pkg of added) pkg.systems.push(system);
  for (const pkg of removed) pkg.systems.splice(pkg.systems.indexOf(system), 1);
  Object.assign(system, { parts, packages });

  // A package with no findings needs no history: any that it gets later begin after it came.
  const lost = removed.filter(({ findings }) => findings.length > 0);
  const lostKeys = new Set(lost.map(({ keyId }) => keyId));
  const came = added.filter(({ findings, keyId }) => findings.length > 0 || lostKeys.has(keyId));
  if (edit.at > system.createdAt && parts.length > 0 && came.length + lost.length > 0) {
    edit.addChange(system, { at: edit.at, added: came, removed: lost });
  }
  const onlyIn = (a: Set<string>, b: Set<string>): number => [...a].filter((each) => !b.has(each)).length;
  return { opened: onlyIn(has, had), closed: onlyIn(had, has) };
}

/** Where a copy was found, and syft's id for it, differ from host to host. */
function sharedPartOf({ listed }: Package): Component {
  const plain = (text: string): string => text.replace(/(?<=[?&])package-id=[^&#]*&?/, "").replace(/[?&]$/, "");
  const { purl, purls } = listed;
  return withoutPlaces({ ...listed, purl: purl && plain(purl), purls: purls && [...new Set(purls.map(plain))] });
}

function requireRoom({ state }: Edit, system: System | undefined, old: Part | undefined): void {
  const full = !system && state.systems.size >= MAX_SYSTEMS
    ? `The site has ${MAX_SYSTEMS} systems`
    : !old && (system?.parts.length ?? 0) >= MAX_PARTS
    ? `The system has ${MAX_PARTS} parts`
    : state.packages.size >= MAX_PACKAGES && `The site has ${MAX_PACKAGES} distinct packages`;
  if (full) throw new RedoubtError("site_full", `${full}, which is the limit. Remove some that are no longer in use.`);
}
