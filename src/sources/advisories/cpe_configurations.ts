import { type Statement, VENDOR_SPACE, type VersionRange, WORDPRESS } from "../../model/mod.ts";
import { type Cpe, ecosystemNamed, ecosystemOfLanguage, parseCpe } from "../../naming/mod.ts";
import { asObject, asObjects, asText, type Loose } from "../loose.ts";

const MAX_DEPTH = 8;
const MAX_PLATFORMS = 3;

interface Entry {
  cpe: Cpe;
  match: Loose;
}

/** Reads the `configurations` of an NVD 2.0 or 1.1 record. */
export function readConfigurations(configurations: unknown, source: Statement["source"] = "nvd"): Statement[] {
  const statements = new Map<string, Statement>();
  // NVD 1.1 has one object, each of whose nodes is what 2.0 calls a configuration.
  const roots = asObjects(Array.isArray(configurations) ? configurations : asObject(configurations).nodes);
  for (const root of roots) {
    const sides = sidesOf(root);
    for (const side of sides) {
      const others = sides.length > 1 ? platformsBeside(side, sides) : [];
      const isGuestBounded = sides.some((other) => other !== side && other.some(isBounded));
      let previous: Cpe | undefined;
      let statement: Statement | undefined;
      for (const entry of side) {
        if (entry.match.vulnerable !== true || (isGuestBounded && isHost(entry))) continue;
        if (!statement || !previous || !isSameProduct(entry.cpe, previous)) {
          const blank = blankStatement(entry.cpe, others, source);
          const key = JSON.stringify(blank);
          statement = statements.get(key) ?? blank;
          statements.set(key, statement);
        }
        previous = entry.cpe;
        addVersions(statement, entry);
      }
    }
  }
  return [...statements.values()];
}

/** The name space of a product that runs inside `target`: a plugin's host, a language, or else none of its own. */
export function spaceOfTarget(target: string): string {
  if (target === "*" || target === "-") return VENDOR_SPACE;
  if (target.toLowerCase() === "wordpress") return WORDPRESS;
  const ecosystem = ecosystemNamed(target) ?? ecosystemOfLanguage(target);
  return ecosystem ? `${VENDOR_SPACE}:${ecosystem.name}` : VENDOR_SPACE;
}

/** The groups of entries that must all be present. Only an `AND` has more than one. */
function sidesOf(root: Loose): Entry[][] {
  if (root.operator !== "AND" || root.negate === true) return [entriesOf(root, 0)];
  const own = entriesOf({ cpeMatch: root.cpeMatch ?? root.cpe_match }, 0);
  const sides = [
    own.filter(({ match }) => match.vulnerable === true),
    own.filter(({ match }) => match.vulnerable !== true),
    ...asObjects(root.nodes ?? root.children).map((node) => entriesOf(node, 1)),
  ];
  return sides.filter((side) => side.length > 0);
}

function entriesOf(node: Loose, depth: number, entries: Entry[] = []): Entry[] {
  if (node.negate === true || depth > MAX_DEPTH) return entries;
  for (const match of asObjects(node.cpeMatch ?? node.cpe_match)) {
    const cpe = parseCpe(asText(match.criteria ?? match.cpe23Uri));
    if (cpe) entries.push({ cpe, match });
  }
  for (const child of asObjects(node.nodes ?? node.children)) entriesOf(child, depth + 1, entries);
  return entries;
}

function isBounded({ cpe, match }: Entry): boolean {
  return match.vulnerable === true && (isValue(cpe.version) || boundsOf(match, "*") !== undefined);
}

/** Old records call all of Firefox vulnerable together with some versions of an extension. The flaw is the latter's. */
function isHost(entry: Entry): boolean {
  const name = asText(entry.match.criteria ?? entry.match.cpe23Uri);
  return entry.cpe.version === "*" && !isBounded(entry) && !name.startsWith("cpe:2.3:h:");
}

/** Where some entries are marked as platforms, the vulnerable ones beside them are siblings, and not required. */
function platformsBeside(side: Entry[], sides: Entry[][]): string[] {
  const others = sides.filter((other) => other !== side).flat();
  const marked = others.filter(({ match }) => match.vulnerable !== true);
  return [...new Set((marked.length > 0 ? marked : others).map(({ cpe }) => `${cpe.vendor}:${cpe.product}`))];
}

function isSameProduct(a: Cpe, b: Cpe): boolean {
  return a.product === b.product && a.vendor === b.vendor && a.edition === b.edition && a.target === b.target;
}

function blankStatement(cpe: Cpe, others: string[], source: Statement["source"]): Statement {
  const { vendor, product, edition, target } = cpe;
  // Older records give a plugin's host as a platform, and a few as the edition.
  const isPlugin = edition === "wordpress" || (product !== "wordpress" && others.includes("wordpress:wordpress"));
  const space = isPlugin ? WORDPRESS : spaceOfTarget(target);
  const statement: Statement = { source, space, vendor, product };
  // That firmware runs on its own device goes without saying.
  const isImplied = isPlugin || others.includes(`${vendor}:${product.replace(/_firmware$/, "")}`);
  const platforms = isImplied ? [] : others.slice(0, MAX_PLATFORMS);
  if (platforms.length > 0 && others.length > MAX_PLATFORMS) platforms.push("others");
  if (space === VENDOR_SPACE && isValue(target) && platforms.length === 0) platforms.push(target);
  if (platforms.length > 0) statement.platforms = platforms;
  if (isValue(edition) && edition !== "wordpress") statement.edition = edition;
  return statement;
}

function addVersions(statement: Statement, { cpe: { version, update }, match }: Entry): void {
  const range = boundsOf(match, update);
  if (range || version === "*") (statement.ranges ??= []).push(range ?? {});
  else if (version === "-") statement.words = ["-"];
  else (statement.versions ??= []).push(update === "*" ? version : `${version}:${update}`);
}

function boundsOf(match: Loose, update: string): VersionRange | undefined {
  const { versionStartIncluding, versionStartExcluding, versionEndExcluding, versionEndIncluding } = match;
  if (!(versionStartIncluding || versionStartExcluding || versionEndExcluding || versionEndIncluding)) return undefined;
  const range: VersionRange = {};
  if (versionStartIncluding && isValue(bound(versionStartIncluding))) range.from = bound(versionStartIncluding);
  else if (versionStartExcluding) range.after = bound(versionStartExcluding);
  if (versionEndExcluding) range.fixed = bound(versionEndExcluding);
  else if (versionEndIncluding) range.through = bound(versionEndIncluding) + (isValue(update) ? `_${update}` : "");
  return range;
}

function bound(value: unknown): string {
  return asText(value).replaceAll("\\", "");
}

function isValue(field: string): boolean {
  return field !== "*" && field !== "-";
}
