/** Version ranges in the notation of package URLs, such as `vers:npm/>=1.0.0|<2.0.0`. */
import { ecosystemNamed } from "../../naming/mod.ts";
import { type SchemeName, SCHEMES } from "../../versions/mod.ts";

const MAX_LENGTH = 4000;
const OTHER_SCHEMES = new Map<string, SchemeName>([
  ["semver", "semver"],
  ["deb", "dpkg"],
  ["rpm", "rpm"],
  ["apk", "apk"],
  ["alpine", "apk"],
]);

/** False also where the range or the version can't be read, so that no finding is hidden by mistake. */
export function isInRange(version: string, range: string): boolean {
  if (range.length > MAX_LENGTH) return false;
  const [, type = "", text = ""] = /^(?:vers:([^/]*)\/)?(.*)$/.exec(range.replace(/\s/g, ""))!;
  if (text === "*") return true;
  const scheme = SCHEMES[OTHER_SCHEMES.get(type) ?? ecosystemNamed(type)?.scheme ?? "generic"];
  const own = scheme.parse(version);
  const constraints = text.split("|").map((each) => {
    const [, operator = "=", bound = ""] = /^(<=|>=|!=|<|>|=)?(.*)$/.exec(each)!;
    return { operator, bound: scheme.parse(bound) };
  });
  if (own === undefined || constraints.some(({ bound }) => bound === undefined)) return false;
  const equal = constraints.filter(({ bound }) => scheme.compare(own, bound) === 0);
  if (equal.length > 0) return equal.some(({ operator }) => ["=", "<=", ">="].includes(operator));
  const bounds = constraints.filter(({ operator }) => /^[<>]/.test(operator))
    .sort((a, b) => scheme.compare(a.bound, b.bound));
  const below = bounds.findLast(({ bound }) => scheme.compare(bound, own) < 0);
  const above = bounds.find(({ bound }) => scheme.compare(bound, own) > 0);
  return bounds.length > 0 && !below?.operator.startsWith("<") && !above?.operator.startsWith(">");
}
