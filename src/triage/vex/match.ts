/** The packages, and the systems, for which a statement holds. */
import { quote } from "../../base/mod.ts";
import { type Package, parseCveId } from "../../model/mod.ts";
import { packageId, parsePurl } from "../../naming/mod.ts";
import { packageTest } from "../package_test.ts";
import type { Candidate, Holdings, Installed } from "./holdings.ts";
import type { Locator } from "./locate.ts";
import {
  asPackage,
  decisionName,
  describe,
  holdsAt,
  identityOf,
  isPackagePurl,
  isVersioned,
  productLabels,
} from "./product.ts";
import type { Product, Scope, Subject } from "./statement.ts";

export interface Match extends Scope {
  /** The installed packages that it covers. */
  installed: Installed[];
  /** One of the {@link productLabels} of the part that it rests on. */
  product?: string;
}

export interface MatchOptions {
  holdings: Holdings;
  locator: Locator;
  /** The statement's, in upper case. */
  ids: string[];
  /** Keeps a statement about a package to this system. */
  system?: string;
}

/** Each match, or for what matched nothing a sentence that says why. */
export async function matchSubject(subject: Subject, options: MatchOptions): Promise<(Match | string)[]> {
  const { product, component } = subject;
  const asInstalled = product && !component ? matchPackage(product, options) : [];
  const places = await options.locator.locate(subject, options.ids);
  if (typeof places === "string") return asInstalled.length > 0 ? asInstalled : [places];
  const results: (Match | string)[] = [...asInstalled];
  for (const place of places) results.push(...await matchInside(place, subject, options));
  return results;
}

/** A statement about a package itself holds wherever that is installed. */
function matchPackage(product: Product, { holdings, system }: MatchOptions): Match[] {
  const installed = installedAs(product, holdings, { isInside: false });
  if (!isPackagePurl(product) || needsPinning(product)) return installed.map((each) => pinned(each, system));
  const named = asPackage(product);
  return [{ package: decisionName(named), version: named.version || undefined, system, installed }];
}

async function matchInside(place: Candidate, subject: Subject, options: MatchOptions): Promise<(Match | string)[]> {
  const { holdings, locator, ids } = options;
  const { system, part } = place;
  const parts = part ? [part] : system.parts;
  const where = system.name === undefined ? "the inventory" : quote(system.name);
  let { component } = subject;
  let stated = identityOf(subject.product ?? {});
  if (component?.ref) {
    const { ref, ...versions } = component;
    if (part?.subject?.bomRef === ref) {
      stated = identityOf(versions);
      if (!holdsAt(stated, place.identity)) {
        return [`It is about ${quote(describe(component))}, and ${where} is not known to be at that version.`];
      }
      component = undefined;
    } else {
      const found = (await Promise.all(parts.map((each) => locator.resolve(each, ref)))).find(Boolean);
      if (!found) return [`Nothing in ${where} has the bom-ref ${quote(ref)}.`];
      if (!holdsAt(identityOf(versions), { version: found.version, digest: "" })) {
        return [`${quote(ref)} is at another version in ${where}.`];
      }
      component = productOf(found);
    }
  }
  const candidates = component ? installedAs(component, holdings, { isInside: true }) : holdings.withFlaw(ids);
  const inside = candidates.filter((each) => parts.some((own) => holdings.has(own, each)));
  if (inside.length === 0) {
    return [component ? `${quote(describe(component))} is not in ${where}.` : `There is no such finding in ${where}.`];
  }
  const product = part?.subject && productLabels(part.subject)[Number(isVersioned(stated))];
  const isEveryVersion = component && !isVersioned(identityOf(component)) && !needsPinning(component) &&
    parts.length === system.parts.length;
  return inside.map((each) => {
    const match = pinned(each, system.name);
    // A decision holds for a whole system, so it would also cover the copy that another product has.
    const covered = packageTest(match.package, match.version);
    const isShared = holdings.like(each.resolved).some((copy) =>
      covered(copy.resolved) && system.parts.some((other) => !parts.includes(other) && holdings.has(other, copy))
    );
    if (isShared) {
      return `Another part of ${where} also has ${quote(match.package)}, and the statement is not about that.`;
    }
    return { ...match, product, ...isEveryVersion && { version: undefined } };
  });
}

/** Inside a product, a bare name is enough. Elsewhere the vendor must agree too. */
function installedAs(product: Product, holdings: Holdings, { isInside }: { isInside: boolean }): Installed[] {
  const named = asPackage(product);
  const stated = { ...identityOf(product), ...named.version && { version: named.version } };
  const distro = parsePurl(product.purl ?? "")?.qualifiers.distro && !named.version ? named.distro : undefined;
  const isNamed = isPackagePurl(product)
    ? packageTest(decisionName(named))
    : ({ key }: Package): boolean =>
      packageId(key) === packageId(named.key) ? isInside || named.vendor !== "" : isInside && !product.cpe;
  return holdings.like(named).filter(({ resolved }) =>
    isNamed(resolved) && holdsAt(stated, { version: resolved.version, digest: "" }) &&
    (!distro || `${resolved.distro}.`.startsWith(`${distro}.`))
  );
}

/** A decision has no range and no release, so it is made for each installed version that is within them. */
function needsPinning({ purl = "", range }: Product): boolean {
  const parsed = parsePurl(purl);
  return !!range || (!!parsed?.qualifiers.distro && !parsed.version);
}

function pinned(installed: Installed, system: string | undefined): Match {
  const { resolved } = installed;
  return { package: decisionName(resolved), version: resolved.version || undefined, system, installed: [installed] };
}

function productOf({ vendor, product, version, purls, cpes }: Package): Product {
  return { vendor, name: product, version, purl: purls[0], cpe: cpes[0] };
}

/** The ids to decide on: the CVEs where there are any, and the id of each finding that has none of them. */
export function idsToDecide(given: string[], { installed }: Pick<Match, "installed">): string[] {
  const cves = parseCveId(given[0]!) ? [parseCveId(given[0]!)!] : given.flatMap((id) => parseCveId(id) ?? []);
  const chosen = cves.length > 0 ? cves : [given[0]!];
  const others = installed.flatMap(({ flaws }) => flaws)
    .filter((ids) => !chosen.some((id) => ids.includes(id.toUpperCase())))
    .flatMap((ids) => given.find((id) => ids.includes(id.toUpperCase())) ?? []);
  return [...new Set([...chosen, ...others])];
}
