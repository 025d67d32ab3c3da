/** Which version a vendor's product is, in the numbering that the sources use. */
import type { ProductIndex } from "../dataset/mod.ts";
import type { Package } from "../model/mod.ts";
import { type Scheme, SCHEMES, upstreamVersion } from "../versions/mod.ts";
import { isUnbounded, type Rule } from "./claims.ts";
import type { Candidate } from "./candidate.ts";

const VERSION_IN_NAME = /\sv?(\d+(?:\.\d+){2,})(?=\s|$)/;
const JAVA = /^maker[^|]*\|(?:oracle|sun)[^|]*\|(?:oracle )?(?:jre|jdk|openjdk|java)(?![a-z])/;
/** Edge was rewritten at version 79, and the old browser's records have no versions. */
const EDGE = /^maker\|microsoft\|(?:microsoft )?edge(?: \(edgehtml-based\))?$/;
const FIRST_NEW_EDGE = 79;

/** Java 8 update 202 is written `1.8.0_202`, `8u202`, `8.0.202` and, by its Windows installer, `8.0.2020.8`. */
const JAVA_SCHEME: Scheme = {
  ...SCHEMES.generic,
  parse: (text) =>
    SCHEMES.generic.parse(
      // A bare 1.9 was never released. Ranges use it as the border between the two numberings.
      text.replace(/^1\.(?=[2-8](?!\d)|9\.)/, "").replace(/^([5-8]\.0\.\d+)0\.\d+$/, "$1").replace(
        /^(\d)(?:\.(\d))?(?:\.0)?(?:[ ._-]?(?:update|u)[ ._-]?|_)(\d+)(?:[_-]b\d+)?$/i,
        (_, major, minor = "0", update) => `${major}.${minor}.${update}`,
      ),
    ),
};

export function candidatesOf(index: ProductIndex, keys: string[], pkg: Package): Candidate[] {
  if (keys.length === 0) return [];
  const { version, assumptions } = versionOf(pkg);
  return keys.flatMap((key): Candidate[] => {
    const rows = index.rows(key);
    if (!rows) return [];
    const candidate = { key, rows, scheme: JAVA.test(key) ? JAVA_SCHEME : SCHEMES.generic, version, assumptions };
    const isNewEdge = EDGE.test(key) && parseInt(version) >= FIRST_NEW_EDGE;
    return [isNewEdge ? { ...candidate, narrow: (rules) => rules.filter(hasBounds) } : candidate];
  });
}

/** Windows lists `Python 3.9.1` with its installer's version, `3.9.1150.0`. */
function versionOf({ product, version }: Package): Pick<Candidate, "version" | "assumptions"> {
  const upstream = upstreamVersion(version);
  const named = VERSION_IN_NAME.exec(product)?.[1];
  if (named === undefined || (upstream.startsWith(named) && !/\d/.test(upstream[named.length] ?? ""))) {
    return { version: upstream, assumptions: [] };
  }
  return { version: named, assumptions: [{ code: "version_in_name", version: named }] };
}

function hasBounds({ spans, singles }: Rule): boolean {
  return singles.length > 0 || spans.some(({ range }) => !isUnbounded(range));
}
