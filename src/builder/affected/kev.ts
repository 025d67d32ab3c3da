/** KEV names products in its own words, and no versions. A scan under those names must never pass over its flaws. */
import { isVendorSpace, type KevEntry, kindOfSource, type Statement, VENDOR_SPACE } from "../../model/mod.ts";
import { partsOfName, productNameKeys, shareWord, squash, vendorNameKey } from "../../naming/mod.ts";
import { SCHEMES, upstreamVersion } from "../../versions/mod.ts";
import { DISTRIBUTION_NAMES, PARTS_IN_KEV } from "./aliases.ts";

/** The subject of "Fortinet FortiOS, FortiProxy, and FortiWeb contain ...". */
const SUBJECT = /^(.{3,200}?) (?:contains?|allows?|have|has) /;
/** "Multiple Products", and the brands under which KEV files several. */
const NAMES_SEVERAL = /\bmultiple\b|^(?:ManageEngine|NetScaler)$/i;
const NO_FIX = /end-of-life|end of life|\bEoL\b|discontinue use of the product\b(?! if)/i;
/** The first revision of a new upstream release. A later one may hold a backport. */
const FIRST_REVISION = /-(?:1|r0)(?:~deb\d+u1)?$/;

/** `others` are the other sources' statements on the same flaw. */
export function kevStatements(entries: KevEntry[], others: Statement[]): Statement[] {
  return entries.filter(({ product }) => product !== "").flatMap((entry) => {
    const { vendor, added, required_action } = entry;
    const dated = added && !NO_FIX.test(required_action) ? { added: added.slice(0, 10) } : {};
    return namesIn(entry).flatMap((product) => {
      const named: Statement = { source: "kev", space: VENDOR_SPACE, vendor, product, ...dated };
      return claimsOn(named, others).map((claim) => ({ ...named, ...claim }));
    });
  });
}

/** The name as it stands, and each product in it. "Multiple Products" are listed in the description. */
function namesIn({ vendor, product, description }: KevEntry): string[] {
  const subject = NAMES_SEVERAL.test(product) ? SUBJECT.exec(description)?.[1] : undefined;
  const list = subject?.startsWith(`${vendor} `) ? subject.slice(vendor.length + 1) : subject ?? product;
  const parts = partsOfName(list).map((readings) => readings.filter((name) => /[a-z]/i.test(name)));
  const names = [product, ...parts.length > 0 ? parts.flat() : [list]];
  const wholes = PARTS_IN_KEV.filter(([part]) => names.some((name) => part.test(`${vendor} ${name}`)));
  return [...new Set([...names, ...wholes.map(([, whole]) => whole)])];
}

function claimsOn(named: Statement, others: Statement[]): Partial<Statement>[] {
  const { vendor, product } = named;
  const names = productNameKeys(vendor, product);
  const bounded = others.filter(({ ranges = [], versions, except }) =>
    versions ?? except ?? ranges.some((range) => Object.keys(range).length > 0)
  );
  const products = bounded.filter(({ space }) => isVendorSpace(space));
  const sameName = products.filter((each) =>
    productNameKeys(each.vendor, each.product).some((key) => names.includes(key))
  );
  const isFound = sameName.some((each) => vendorNameKey(each.vendor) === vendorNameKey(vendor));
  if (isFound) return [];

  const packages = bounded.filter(({ source }) => kindOfSource(source) === "ecosystem");
  const alike = [
    sameName,
    ...[products.filter(({ restates }) => restates === undefined), packages].map((list) =>
      list.filter((each) => isAlike(each, named))
    ),
  ]
    .find((list) => list.length > 0);
  if (alike) return alike.map(({ ranges, versions, except, by_default }) => ({ ranges, versions, except, by_default }));
  const fixed = fixInDistributions(named, bounded);
  return [fixed ? { unsure: [{ fixed }] } : { words: ["n/a"] }];
}

function isAlike(other: Statement, { vendor, product }: Statement): boolean {
  if (/^multiple /i.test(product) && vendorNameKey(other.vendor) === vendorNameKey(vendor)) return true;
  return shareWord(other.product, product, vendor) || squash(other.product) === squash(vendor);
}

/** The highest upstream release with which a distribution fixed it. What is below may or may not have the flaw. */
function fixInDistributions({ vendor, product }: Statement, statements: Statement[]): string | undefined {
  const { generic } = SCHEMES;
  const names = productNameKeys(vendor, product);
  const isIt = (name: string): boolean =>
    [name, ...DISTRIBUTION_NAMES.get(name) ?? []].some((each) =>
      names.includes(squash(each)) || product.startsWith(`${each} `)
    );
  return statements.filter((each) => kindOfSource(each.source) === "distro" && isIt(each.product))
    .flatMap(({ ranges = [] }) => ranges.flatMap(({ fixed }) => fixed && FIRST_REVISION.test(fixed) ? fixed : []))
    .map((fixed) => upstreamVersion(fixed.replace(FIRST_REVISION, "-r0")))
    .filter((version) => generic.parse(version) !== undefined)
    .sort((a, b) => generic.compare(generic.parse(b), generic.parse(a)))[0];
}
