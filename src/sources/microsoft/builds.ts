/** The builds that Microsoft names as fixes, which are typed by hand and sometimes filed under the wrong product. */
import { FIRST_CLICK_TO_RUN, frameworkRelease, WINDOWS_BUILDS } from "../../naming/mod.ts";
import type { CvrfDocument, VendorFix } from "./cvrf.ts";
import type { Product } from "./products.ts";

export type Build = number[];

export interface Update {
  build: Build;
  /** Such as `KB5053596`. */
  kb?: string;
  /** A hotpatch or a security-only update, which is no cumulative update. */
  isPartial: boolean;
}

/** Releases that differ by an enablement package share their updates, and the last number of each build. */
const SHARED_REVISIONS = [[18362, 18363], [19041, 19042, 19043, 19044, 19045], [22621, 22631], [26100, 26200]];
/** A first number above this is a date, or a build that has lost its start. */
const HIGHEST_MAJOR = 2999;
/** The third number of a .NET SDK's version starts here. The runtime inside it has another version. */
const FIRST_SDK = 100;

export function kbOf({ description }: VendorFix): string | undefined {
  return /^\d{6,8}$/.test(description) ? `KB${description}` : undefined;
}

/** The updates that one month's document names. It judges each build by the others that the product has there. */
export class Updates {
  /** The update that most of a product's flaws take: the month's cumulative one. */
  readonly #usual = new Map<string, Update>();
  readonly #all = new Map<string, Map<string, { update: Update; count: number }>>();

  constructor({ vulnerabilities }: CvrfDocument, products: Map<string, Product[]>) {
    for (const fix of vulnerabilities.flatMap(({ fixes }) => fixes)) {
      for (const product of fix.productIds.flatMap((id) => products.get(id) ?? [])) {
        const tallies = this.#all.get(product.name) ?? this.#all.set(product.name, new Map()).get(product.name)!;
        for (const update of asWritten(fix, product)) {
          const key = `${update.kb} ${update.build}`;
          tallies.set(key, { update, count: (tallies.get(key)?.count ?? 0) + 1 });
        }
      }
    }
    for (const [name, tallies] of this.#all) {
      const [usual] = [...tallies.values()].filter(({ update }) => !update.isPartial).sort((a, b) => b.count - a.count);
      if (usual) this.#usual.set(name, usual.update);
    }
  }

  /** None where the fix names no build of this product. */
  of(fix: VendorFix, product: Product): Update[] {
    const updates = asWritten(fix, product);
    return product.family === "windows" ? updates.flatMap((update) => this.#refiled(update, product)) : updates;
  }

  /** The other release of Windows whose monthly update this is. Either the product's name or the build is then wrong. */
  rightfulOwner(fix: VendorFix, product: Product): Product | undefined {
    const [update] = product.family === "windows" ? asWritten(fix, product) : [];
    if (!update || update.build[2] === this.windowsBuild(product.name)) return undefined;
    const name = WINDOWS_BUILDS.get(update.build[2]!)?.client;
    const usual = this.#usual.get(name ?? "");
    return name && usual?.kb === update.kb && `${usual?.build}` === `${update.build}`
      ? { name, family: "windows" }
      : undefined;
  }

  /** Every build that the document names for a product. */
  buildsOf({ name }: Product): Build[] {
    return Array.from(this.#all.get(name)?.values() ?? [], ({ update }) => update.build);
  }

  /** The third number of a Windows release's builds. */
  windowsBuild(name: string): number | undefined {
    const known = [...WINDOWS_BUILDS].findLast(([, { client, server }]) => name === client || name === server);
    return known?.[0] ?? this.#usual.get(name)?.build[2];
  }

  #refiled(update: Update, { name }: Product): Update[] {
    const [own, usual] = [this.windowsBuild(name), this.#usual.get(name)];
    if (own === undefined) return [];
    const [, , filed = 0, revision = 0] = update.build;
    const isUsual = usual !== undefined && update.kb === usual.kb;
    const isAnothers = !isUsual && update.kb !== undefined &&
      [...this.#usual].some(([other, { kb }]) => kb === update.kb && other.startsWith("Windows "));
    if (isAnothers && usual) return this.#refiled(usual, { name, family: "windows" });
    if (filed === own) return [update];
    const isShared = SHARED_REVISIONS.some((builds) => builds.includes(own) && builds.includes(filed));
    return isShared || isUsual ? [{ ...update, build: [...update.build.slice(0, 2), own, revision] }] : [];
  }
}

function asWritten(fix: VendorFix, product: Product): Update[] {
  const isPartial = /hot ?patch|security only/i.test(fix.subType);
  return fix.fixedBuild.replace(/\p{Cf}/gu, "").split(/&|;|\band\b/).flatMap((text): Update[] => {
    const numbers = /^v?(\d+(?:\.\d+){1,4})$/i.exec(text.trim())?.[1]?.split(".").map(Number);
    const build = numbers && product.name.startsWith(".NET Framework") ? frameworkBuild(numbers) : numbers;
    return build && isBuildOf(product, build) ? [{ build, kb: kbOf(fix), isPartial }] : [];
  });
}

/** The files of 4.8.1 are 4.8.9277.2, which is also written `4.8.1.09277.02`. */
function frameworkBuild(numbers: Build): Build {
  return numbers.length === 5 ? numbers.toSpliced(2, 1) : numbers;
}

function isBuildOf({ name, family }: Product, build: Build): boolean {
  const [major = 0, minor = 0, third = 0] = build;
  if (family === "windows") return build.length === 4 && (major === 6 || major === 10);
  if (family === "dotnet") return name.endsWith(` ${major}.${minor}`) && third < FIRST_SDK;
  if (name.startsWith(".NET Framework")) return name === frameworkRelease(build);
  if (family === "exchange" || family === "sql" || family === "edge") return build.length === 4;
  return major <= HIGHEST_MAJOR && !(name.endsWith(" 2016") && major === 16 && third >= FIRST_CLICK_TO_RUN);
}
