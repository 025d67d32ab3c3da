/** Which builds of a product lack a fix, given the updates that bring it. */
import type { Claim } from "../../model/mod.ts";
import { compareNumbers } from "../../naming/mod.ts";
import type { Build, Update } from "./builds.ts";
import type { Product } from "./products.ts";

export type Unfixed = Pick<Claim, "ranges" | "except" | "unsure" | "kb" | "note">;

const written = (build: Build): string => build.join(".");
const ascending = (a: Update, b: Update): number =>
  compareNumbers(a.build, b.build) || Number(b.isPartial) - Number(a.isPartial);

/**
 * `updates` is not empty. `serviced` has every build that the month's document names for the product, which shows the
 * update lines that Microsoft still looked at.
 */
export function unfixedBuilds(product: Product, updates: Update[], serviced: Build[]): Unfixed[] {
  const sorted = updates.toSorted(ascending);
  const lineOf = LINES[product.family];
  if (lineOf) return byLine(sorted, { lineOf, serviced });
  const fix = sorted.findLast(({ isPartial }) => !isPartial) ?? sorted.at(-1)!;
  const unfixed: Unfixed = { ranges: [{ fixed: written(fix.build) }], kb: fix.kb };
  if (product.name.startsWith(".NET Framework") && compareNumbers(sorted[0]!.build, fix.build) < 0) {
    // It has a build for each release of Windows, and a scan does not know which one it is on.
    const between = [{ from: written(sorted[0]!.build), fixed: written(fix.build) }];
    return [{ ...unfixed, except: between }, { unsure: between }];
  }
  // A hotpatch has a lower build than the month's cumulative update. A build between the two has neither.
  const lower = product.family === "windows" ? sorted.filter(({ build }) => compareNumbers(build, fix.build) < 0) : [];
  if (lower.length > 0) unfixed.except = lower.map(({ build }) => ({ from: written(build), through: written(build) }));
  return [unfixed];
}

/** Edge's Extended Stable channel takes a fix on an older major version. */
export function extendedStable(updates: Update[]): Claim["except"] {
  return updates.map(({ build }) => ({ from: written(build), through: `${build[0]}.*` }));
}

interface Line {
  start: Build;
  /** The first build that is past it. */
  end: Build;
  /** It takes the place of the lines before it. SQL Server's cumulative updates run beside its GDR line instead. */
  supersedes: boolean;
}

const LINES: Partial<Record<Product["family"], (build: Build) => Line>> = {
  "exchange": (build) => lineAt(build.slice(0, 3)),
  "visual studio": (build) => lineAt(build.slice(0, 2)),
  "sql": sqlServerLine,
};

function lineAt(start: Build): Line {
  return { start, end: start.with(-1, start.at(-1)! + 1), supersedes: start.at(-1) !== 0 };
}

/** Where each service pack starts, and where its cumulative updates do. From 2017 on there are no service packs. */
const SQL_SERVICE_PACKS: Record<number, [start: number, updates: number][]> = {
  12: [[0, 2300], [4100, 4400], [5000, 5500], [6000, 6200]],
  13: [[0, 2100], [4000, 4400], [5000, 5130], [6000, 7000]],
};
const SQL_CUMULATIVE_UPDATES = 3000;
const PAST_ALL_BUILDS = 100_000;

function sqlServerLine([major = 0, minor = 0, third = 0]: Build): Line {
  const packs = SQL_SERVICE_PACKS[major] ?? (major >= 14 ? [[0, SQL_CUMULATIVE_UPDATES]] : []);
  const start = packs.flat().findLast((each) => each <= third) ?? 0;
  return {
    start: [major, minor, start],
    end: [major, minor, packs.flat().find((each) => each > third) ?? PAST_ALL_BUILDS],
    supersedes: start > 0 && packs.some(([pack]) => pack === start),
  };
}

const OUT_OF_SUPPORT = "This update line was out of support, and never got the fix.";

/** A line after the last that is listed came out with the fix in it. One before a listed line never got it. */
function byLine(
  updates: Update[],
  { lineOf, serviced }: { lineOf: (build: Build) => Line; serviced: Build[] },
): Unfixed[] {
  const lines = new Map(updates.map((update) => [written(lineOf(update.build).start), update]));
  const unfixed: Unfixed[] = [];
  let passed: Build = [];
  for (const { build, kb } of lines.values()) {
    const { start, end, supersedes } = lineOf(build);
    const fixed = written(build);
    unfixed.push({ ranges: [{ from: written(start), fixed }], kb });
    // Microsoft looked at these lines in the same month, and did not list them.
    const spared = serviced.map(lineOf).filter(({ start: other }) =>
      !lines.has(written(other)) && compareNumbers(other, start) < 0
    );
    if (compareNumbers(passed, start) < 0 && supersedes) {
      unfixed.push({
        ranges: [passed.length > 0 ? { from: written(passed), fixed } : { fixed }],
        except: [{ start, end: build }, ...spared].map((hole) => ({
          from: written(hole.start),
          fixed: written(hole.end),
        })),
        kb,
        note: OUT_OF_SUPPORT,
      });
    }
    passed = end;
  }
  return unfixed;
}
