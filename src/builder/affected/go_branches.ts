/**
 * A Go project may list, under its old module path, only the branches that it still supports, while the same advisory
 * calls all code before the fix's commit affected under the new path. Nobody has cleared the other branches.
 */
import type { Statement, VersionRange } from "../../model/mod.ts";
import { parseCached as parse, SCHEMES } from "../../versions/mod.ts";

const MAJOR_VERSION_PATH = /\/v\d+$/;
const UNTAGGED_COMMIT = /^\d+\.0\.0-\d{14}-/;
/** Untagged commits, `0.0.0-DATE-HASH`, lie below it, and are judged by their dates. */
const FIRST_RELEASE = "0.0.1";

const order = (a: string, b: string): number => SCHEMES.go.compare(parse(SCHEMES.go, a), parse(SCHEMES.go, b));

/** Takes all the statements of one advisory. */
export function withUnlistedBranchesUnsure(statements: Statement[]): Statement[] {
  if (!statements.some(isAffectedUpToCommit)) return statements;
  return statements.map((statement) => {
    if (statement.space !== "Go") return statement;
    const listed = statements.filter(({ product }) => product === statement.product).flatMap(({ ranges = [] }) =>
      ranges
    );
    const unsure = listed.every(hasReadableEnds) ? branchesBetween(listed) : [];
    return unsure.length > 0 ? { ...statement, unsure } : statement;
  });
}

function isAffectedUpToCommit({ space, product, ranges = [] }: Statement): boolean {
  return space === "Go" && MAJOR_VERSION_PATH.test(product) &&
    ranges.some(({ from, fixed = "" }) => from === undefined && UNTAGGED_COMMIT.test(fixed));
}

function hasReadableEnds(range: VersionRange): range is { from: string; fixed: string } {
  return [range.from, range.fixed].every((bound) => bound !== undefined && parse(SCHEMES.go, bound) !== undefined);
}

/** What lies below each range, from the branch after the previous fix. */
function branchesBetween(listed: { from: string; fixed: string }[]): VersionRange[] {
  let next = FIRST_RELEASE;
  return listed.toSorted((a, b) => order(a.from, b.from)).flatMap(({ from, fixed }) => {
    const gap = order(next, from) < 0 ? [{ from: next, fixed: from }] : [];
    const [major = 0, minor = 0] = fixed.match(/\d+/g)!.map(Number);
    next = `${major}.${minor + 1}.0`;
    return gap;
  });
}
