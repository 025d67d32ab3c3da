/** Finds a maker's product among the names that CPE and the CNAs use. */
import type { Namesake, ProductIndex } from "../dataset/mod.ts";
import { type Component, WORDPRESS } from "../model/mod.ts";
import { makerKey, nameKey } from "../naming/mod.ts";
import type { Rule } from "./claims.ts";
import { plainWords, readingsOf } from "./display_name.ts";
import { subjectsOf } from "./maker_version.ts";
import { quoted, type Subject, withGuess } from "./subject.ts";

const MAX_ALIASES = 50;
/** A name belongs to one maker when that maker has this share of the flaws filed under it. */
const OWNERSHIP = 0.8;
/** CPE files a library with no known maker under its own name, so `curl_project:curl` is a Ruby gem. */
const UNRELATED_LIBRARY = /^maker:[^|]+\|([^|]+)_project\|\1$/;

/** A vendor's key, and those of the makers that it is also known as. */
export function makersOf(index: ProductIndex, vendor: string): Set<string> {
  const makers = new Set([makerKey(vendor)]);
  const vendors = [vendor];
  for (const each of vendors) {
    for (const [other] of vendors.length < MAX_ALIASES ? index.aliases(each, "") : []) {
      if (makers.has(makerKey(other))) continue;
      makers.add(makerKey(other));
      vendors.push(other);
    }
  }
  makers.delete("");
  return makers;
}

/** The products of this maker, under any of its names, that have this name. */
export function makerSubjects(index: ProductIndex, component: Component, { exact = false } = {}): Subject[] {
  const makers = makersOf(index, component.vendor);
  const [whole, ...shorter] = readingsOf(component.product, makers);
  const subjects = subjectsNamed(index, whole!.names, { makers, component });

  for (const { names, edition } of exact ? [] : shorter) {
    // "Firefox ESR" is both a product of its own and an edition of Firefox.
    if (subjects.length > 0 && !edition) break;
    const found = subjectsNamed(index, names, { makers, component })
      .filter(({ key }) => !subjects.some((subject) => subject.key === key));
    if (found.length === 0) continue;
    const guess = `${quoted(component.product)} is taken to be a release of this product`;
    if (!edition) return found.map((subject) => withGuess(subject, guess));
    const narrow = ofEdition(edition, { only: subjects.length > 0 });
    return [...subjects, ...found.map((subject) => ({ ...subject, edition, narrow }))];
  }
  return subjects;
}

/** The makers' products that have one of the names, and those that the records tie to them. */
function subjectsNamed(
  index: ProductIndex,
  names: string[],
  { makers, component }: { makers: ReadonlySet<string>; component: Component },
): Subject[] {
  // Some records name no vendor, and put it before the product instead.
  const prefixed = [...makers].flatMap((maker) => names.flatMap((name) => index.named(maker + name)))
    .filter(({ maker, key }) => maker === "" && key.startsWith("maker|")).map(({ key }) => key);
  const owned = new Set([...names.flatMap((name) => ownedBy(index.named(name), makers)), ...prefixed]);
  const linked = new Set([...owned].flatMap((key) => index.sameAs(key)).filter((key) => !owned.has(key)));
  const hasTheName = ({ key }: Subject): boolean =>
    names.some((name) => index.named(name).some((each) => each.key === key));
  const guess = "the record uses another name, which other records give the same versions as this product";
  return [
    ...subjectsOf(index, [...owned], component),
    ...subjectsOf(index, [...linked], component).map((subject) =>
      hasTheName(subject) ? subject : withGuess(subject, guess)
    ),
  ];
}

/** A record that names no maker is about the product of whoever owns the name. */
function ownedBy(namesakes: Namesake[], makers: ReadonlySet<string>): string[] {
  const all = namesakes.filter(({ maker }) => makers.has(maker));
  const hasTwin = (key: string): boolean => all.some((other) => other.key === key.replace(/:[^|]+/, ""));
  const others = all.filter(({ key }) => !UNRELATED_LIBRARY.test(key) || hasTwin(key));
  const own = others.some(({ key }) => key.startsWith("maker|")) ? others : all;
  const owner = ownerOf(namesakes);
  const isOwner = own.length > 0 && owner !== undefined && makers.has(owner);
  const unsigned = isOwner ? namesakes.filter(({ maker, key }) => maker === "" && !key.startsWith(WORDPRESS)) : [];
  return [...own, ...unsigned].map(({ key }) => key);
}

/** The maker who has most of the flaws filed under a name, plugins aside. */
function ownerOf(namesakes: Namesake[], share = 0.5): string | undefined {
  const tallies = new Map<string, number>();
  let total = 0;
  for (const { key, maker, flaws, whole } of namesakes) {
    if (!whole || maker === "" || key.startsWith(WORDPRESS)) continue;
    tallies.set(maker, (tallies.get(maker) ?? 0) + flaws);
    total += flaws;
  }
  return [...tallies].find(([, flaws]) => flaws > share * total)?.[0];
}

/**
 * Whose product a name may be, when the vendor that came with it led nowhere: a maker that the name opens with; a
 * project that is its own maker; or, with `anyOwner`, whoever owns the name.
 */
export function likelyMakers(index: ProductIndex, product: string, { anyOwner }: { anyOwner: boolean }): string[] {
  const words = plainWords(product);
  const name = nameKey(words);
  const makers = [1, 2, 3].flatMap((count) => {
    const [maker, rest] = [words.slice(0, count).join(" "), nameKey(words.slice(count))];
    return rest !== "" && index.named(rest).length + index.aliases(maker, rest).length > 0 ? [maker] : [];
  });
  // A library of some ecosystem is not what a bare name means.
  const namesakes = index.named(name).filter(({ key }) => key.startsWith("maker|"));
  if (namesakes.some(({ maker }) => maker === makerKey(name))) makers.push(name);
  const owner = anyOwner ? ownerOf(namesakes, OWNERSHIP) : undefined;
  return owner ? [owner, ...makers] : makers;
}

/** Up to three `vendor:product` names that a caller may have meant. */
export function suggestions(index: ProductIndex, product: string): string[] {
  const namesakes = index.named(nameKey(plainWords(product))).filter(({ whole, maker }) => whole && maker !== "");
  const names = namesakes.sort((a, b) => b.flaws - a.flaws).map(({ key }) => key.split("|").slice(1).join(":"));
  return [...new Set(names)].slice(0, 3);
}

/** Where a flaw is described for this edition, what is said of the product in general is about the other editions. */
export function ofEdition(edition: string, { only = false } = {}): (rules: Rule[]) => Rule[] {
  return (rules) => {
    const own = rules.filter(({ claim }) => claim.edition === edition || claim.source === "site");
    return own.length > 0 || only ? own : rules.filter(({ claim }) => claim.edition === undefined);
  };
}
