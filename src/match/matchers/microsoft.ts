import type { ProductIndex } from "../../dataset/mod.ts";
import {
  type Claim,
  MICROSOFT,
  NO_UPDATE,
  type Package,
  productKey,
  type UncheckedCause,
  type Warning,
} from "../../model/mod.ts";
import {
  type InstalledWindows,
  installedWindows,
  isMicrosofts,
  microsoftName,
  serverCore,
  WINDOWS_BUILDS,
  windowsBuildAlias,
} from "../../naming/mod.ts";
import { SCHEMES } from "../../versions/mod.ts";
import { assuming, type Candidate, type Identity, type MatchContext } from "../candidate.ts";
import { ofRelease } from "../microsoft/others.ts";
import { datedByUpdate } from "../microsoft/by_date.ts";
import { type Program, programNamed } from "../microsoft/programs.ts";
import { withFixesPlaced } from "../microsoft/rows.ts";
import { candidatesByVendor, distinct } from "../publishers.ts";

/** Microsoft's products by their builds. Its own updates decide, and NVD and the CVE list add the flaws that they lack. */
export function matchMicrosoft(pkg: Package, context: MatchContext): Identity | undefined {
  if (pkg.key.kind !== "product" || !isMicrosofts(pkg.vendor, pkg.product)) return undefined;
  const name = microsoftName(pkg.product);
  const windows = installedWindows(name, pkg.version);
  if (windows) return matchWindows({ ...pkg, product: name }, windows, context);
  const program = programNamed(name, pkg.version);
  if (!program || "reason" in program) return program;
  const own = ownCandidates(program, context.index);
  const { names, otherNames = [], sharedNames = [], siblings = [], version } = program;
  const renamed = candidatesNamed(
    own.length > 0 && sharedNames.length > 0 ? [...names, ...sharedNames] : otherNames,
    { ...pkg, version },
    context,
  );
  if (own.length + renamed.length === 0) return undefined;
  const others = distinct([...renamed, ...candidatesByVendor(pkg, context)]);
  const release = {
    name: names[0]!,
    own: own.flatMap(({ rows }) => rows),
    siblings: ownCandidates({ ...program, names: siblings }, context.index).flatMap(({ rows }) => rows),
  };
  const warnings = own.length > 0 ? missingMonths(context.index) : [];
  if (program.isClickToRun) warnings.push({ code: "click_to_run" });
  return { candidates: [...own, ...siblings.length > 0 ? others.map(ofRelease(release)) : others], warnings };
}

function matchWindows(pkg: Package, { role, build, version }: InstalledWindows, context: MatchContext): Identity {
  const { index } = context;
  if (pkg.version.trim() === "") return { reason: "version_missing", code: "version" };
  if (!build || !version) return { reason: "version_not_comparable", code: "windows_revision", version: pkg.version };
  const releases = releasesOf(build, role, index);
  const unknown: UncheckedCause = { reason: "no_data", code: "windows_build", build };
  if (releases.length === 0) return unknown;

  const isCore = /\bcore\b/i.test(pkg.product);
  const isGuess = releases.length > 1;
  const warnings: Warning[] = isGuess ? [{ code: "several_releases", slug: pkg.listed.product, build, releases }] : [];
  const candidates = releases.flatMap((release) => {
    const assumption = isGuess ? { code: "windows_release" as const, release } : undefined;
    const [core] = isCore ? ownCandidates({ names: [serverCore(release)], version, assumption }, index) : [];
    const own = core ? [core] : ownCandidates({ names: [release], version, assumption }, index);
    warnings.push(
      ...own.length > 0 ? missingMonths(index) : [{ code: "no_microsoft_updates" as const, product: release }],
    );
    warnings.push(...own.flatMap(settingsToMake));
    // Records of plain "Windows Server" are about releases of their own day.
    const others = candidatesNamed([release], { ...pkg, version }, context).filter(({ key }) =>
      own.length === 0 || /\d/.test(key)
    );
    return [...own, ...assumption ? others.map((other) => assuming(other, assumption)) : others];
  });
  // Under the name as sent lie the records of every release, and whatever the site says of it.
  const asSent = candidatesByVendor({ ...pkg, version }, context);
  const hasOwn = candidates.some(({ key }) => key.startsWith(`${MICROSOFT}|`));
  const all = distinct([...candidates, ...hasOwn ? asSent.flatMap(siteOnly) : asSent]);
  return all.length > 0 ? { ...datedByUpdate(all, context), warnings } : unknown;
}

/** The build outranks the name, since the registry of Windows 11 says "Windows 10". */
function releasesOf(build: number, role: InstalledWindows["role"], index: ProductIndex): string[] {
  const added = index.aliases("Microsoft", windowsBuildAlias(build)).map(([, release]) => release);
  const all = [...Object.values(WINDOWS_BUILDS.get(build) ?? {}), ...added];
  const ofRole = all.filter((release) => release.includes("Server") === (role === "server"));
  return role && ofRole.length > 0 ? ofRole : all;
}

function ownCandidates({ names, version, assumption }: Program, index: ProductIndex): Candidate[] {
  return names.flatMap((name) => {
    const key = productKey({ space: MICROSOFT, vendor: "", product: name.toLowerCase() });
    const rows = index.rows(key);
    const assumptions = assumption ? [assumption] : [];
    return rows ? { key, rows: withFixesPlaced(rows), scheme: SCHEMES.generic, version, assumptions } : [];
  });
}

function candidatesNamed(names: string[], pkg: Package, context: MatchContext): Candidate[] {
  return names.flatMap((product) =>
    candidatesByVendor({ ...pkg, vendor: "Microsoft", product, cpe: undefined }, context)
  );
}

function siteOnly(candidate: Candidate): Candidate[] {
  const isSites = ({ source }: Claim): boolean => source === "site";
  if (!candidate.rows.some(([, claims]) => claims.some(isSites))) return [];
  return [{ ...candidate, narrow: (rules) => rules.filter(({ claim }) => isSites(claim)) }];
}

function settingsToMake({ rows }: Candidate): Warning[] {
  const ids = rows.filter(([, claims]) => claims.every(({ words }) => words?.[0] === NO_UPDATE)).map(([id]) => id);
  return ids.length > 0 ? [{ code: "no_update", ids }] : [];
}

function missingMonths(index: ProductIndex): Warning[] {
  const months = index.missingDocuments(MICROSOFT);
  return months.length > 0 ? [{ code: "missing_months", months }] : [];
}
