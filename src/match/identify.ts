/** Works out which of the sources' products a component is. */
import type { ProductIndex } from "../dataset/mod.ts";
import type { Component } from "../model/mod.ts";
import { ecosystemNamed, ecosystemOfLanguage, makerKey, squash } from "../naming/mod.ts";
import { plainWords, readingsOf } from "./display_name.ts";
import { identifyInDistro } from "./distribution.ts";
import { advisedSubjects, coverageWarnings, identifyPackage, packagesSharingFlaws } from "./ecosystem.ts";
import type { Resolved } from "./exact_names.ts";
import { likelyMakers, makersOf, makerSubjects, ofEdition, suggestions } from "./maker.ts";
import { formatInVersion, namedInVendor, originOf, type Surroundings } from "./origin.ts";
import { type Identity, isFailure, quoted, type Subject, withGuess } from "./subject.ts";
import { pluginSubjects } from "./wordpress.ts";

const MAX_ALIASES = 30;
const NO_VENDOR = new Set(["", "na", "unknown", "none", "generic", "linux", "os", "system", "windows", "library"]);
const WORDPRESS_VENDOR = /^(?:wordpress(?:org)?|wp)(?:plugins?|themes?|core)?$/;
const WORDPRESS_CORE = /^(?:wordpress|wp)?(?:core)?$/;
const BACKPORTS =
  "the version is a distribution's, which may have fixed the flaw without changing the upstream version";

export function identify(component: Resolved, around: Surroundings): Identity {
  const identity = identifyWithAliases(component, around);
  if (!isFailure(identity) || identity.reason !== "unknown_product" || component.isPackage || component.name) {
    return identity;
  }
  const isMaker = !ecosystemNamed(component.vendor) && !namedInVendor(component.vendor) && !isWordPress(component);
  return (isMaker ? identifyByGuess(component, around) : undefined) ?? identity;
}

/** The component under its own name and under each of its aliases. */
function identifyWithAliases(component: Resolved, around: Surroundings): Identity {
  const identities = namesOf(component, around.index).map((name) => identifyAsNamed(name, around));
  if (identities.length === 1) return identities[0]!;
  const found = identities.flatMap((identity) => isFailure(identity) ? [] : identity);
  if (found.length === 0) {
    return identities.find((each) => isFailure(each) && each.reason !== "unknown_product") ?? identities[0]!;
  }
  const subjects = found.flatMap((identity) => identity.subjects);
  return {
    subjects: subjects.filter(({ key }, at) => subjects.findIndex((other) => other.key === key) === at),
    hearsay: found.flatMap(({ hearsay = [] }) => hearsay),
    warnings: found.flatMap(({ warnings = [] }) => warnings),
  };
}

function namesOf(component: Resolved, index: ProductIndex): Resolved[] {
  const names = [component];
  const add = (vendor: string, product: string): void => {
    const isNew = names.every((name) => name.vendor !== vendor || name.product !== product);
    if (isNew && names.length < MAX_ALIASES) {
      names.push({ ...component, vendor, product, slug: undefined, isPackage: false });
    }
  };
  for (const { vendor, product } of names) {
    const ecosystem = ecosystemNamed(vendor)?.name;
    if (ecosystem) {
      for (const alias of squash(product) ? index.aliases(ecosystem, product) : []) add(...alias);
      continue;
    }
    // A maker's other names are followed where its products are looked up. A registry or a release is no maker.
    for (const [other] of index.aliases(vendor, "")) {
      if (ecosystemNamed(other) ?? namedInVendor(other) ?? squash(other) === "wordpress") add(other, product);
    }
    const makers = makersOf(index, vendor);
    for (const reading of readingsOf(product, makers)) {
      const aliases = [...makers.size > 0 ? makers : [""]].flatMap((maker) =>
        reading.names.flatMap((name) => index.aliases(maker, name))
      );
      for (const alias of aliases) add(...alias);
      if (aliases.length > 0 || reading.edition) break;
    }
  }
  return names;
}

/** `vendor` is tried as an ecosystem, as a distribution, as WordPress, and as a maker. */
function identifyAsNamed(component: Resolved, around: Surroundings): Identity {
  const { index } = around;
  if (component.name) return identifyByCpe(component, index);
  const ecosystem = ecosystemNamed(component.vendor);
  if (ecosystem) {
    const identity = identifyPackage(index, ecosystem, component);
    // RubyGems, Composer and Go are also products, made by makers of the same name.
    const isItself = ecosystemNamed(component.product) === ecosystem && !component.isPackage;
    return (isItself && isFailure(identity) ? asMaker(component, index) : undefined) ?? identity;
  }
  const named = namedInVendor(component.vendor);
  const hasNoVendor = NO_VENDOR.has(squash(component.vendor));
  const format = named ?? formatInVersion(component) ?? (hasNoVendor ? impliedFormat(component, around) : undefined);
  if (format) {
    const origin = originOf(component, format, around);
    const identity = "reason" in origin ? origin : identifyInDistro(index, origin, component);
    if (!isFailure(identity) || component.isPackage) return identity;
    // Red Hat and Canonical are makers too, of things whose versions are no package's.
    const isMaker = !named ||
      (typeof named !== "string" && !named.release && !component.distro && !/-/.test(component.version ?? ""));
    return (isMaker ? asMaker(component, index) : undefined) ?? identity;
  }
  if (isWordPress(component)) return identifyInWordPress(component, index);
  if (component.isPackage) {
    return {
      reason: "no_data",
      message: `The snapshot has no advisories for packages of ${quoted(component.vendor)}.`,
    };
  }
  return identifyAsMakers(component, index) ?? unknownProduct(component, index);
}

/** A maker's product, and the package that it is where `vendor` is a language, or a package's group or scope. */
function identifyAsMakers(component: Component, index: ProductIndex): Identity | undefined {
  const { vendor, product } = component;
  const subjects = makerSubjects(index, component);
  const language = ecosystemOfLanguage(vendor);
  const group = vendor.startsWith("@") ? "npm" : /^[a-z]+\.[\w.-]+$/.test(vendor) ? "Maven" : "Packagist";
  const ecosystem = language ?? ecosystemNamed(group)!;
  // Packagist's `elasticsearch/elasticsearch` is a client, and Elastic's product of that name is the server.
  const isOtherProduct = language
    ? ecosystemOfLanguage(product) === language && squash(product) !== "rails"
    : group === "Packagist" && subjects.length > 0 && !subjects.some(({ key }) => key.startsWith("maker:Packagist|"));
  const name = language ? product : `${vendor}/${product}`;
  const advised = isOtherProduct ? [] : advisedSubjects(index, ecosystem, { ...component, product: name });
  const packages = advised.length > 0 ? advised : packagesSharingFlaws(index, subjects, component);
  const identity = found([...packages, ...subjects], component);
  return identity && advised.length > 0 ? { ...identity, warnings: coverageWarnings(index, ecosystem) } : identity;
}

/** With no vendor, a `distro` member, or a revision among a distribution's packages, makes it a package. */
function impliedFormat(
  { distro = "", version = "" }: Component,
  { neighbours }: Surroundings,
): ReturnType<typeof namedInVendor> {
  if (distro) return namedInVendor(distro);
  if (/-r\d+$/.test(version)) return "apk";
  return /-\d/.test(version) ? neighbours.commonest(() => true)?.distro.scheme : undefined;
}

function asMaker(component: Component, index: ProductIndex): Identity | undefined {
  return found(makerSubjects(index, component), component);
}

function found(subjects: Subject[], component: Component): Identity | undefined {
  if (subjects.length === 0) return undefined;
  if (!formatInVersion(component)) return { subjects };
  return { subjects: subjects.map((subject) => withGuess(subject, BACKPORTS)) };
}

function identifyByCpe(component: Resolved, index: ProductIndex): Identity {
  const { edition, target } = component.name!;
  const host = squash(target) === "wordpress"
    ? "wordpress"
    : (ecosystemNamed(target) ?? ecosystemOfLanguage(target))?.name;
  const all = makerSubjects(index, component, { exact: true })
    .filter(({ key }) => host === undefined || key.startsWith("maker|") || key.startsWith(`maker:${host}|`));
  const subjects = edition === "*" || edition === "-"
    ? all
    : all.map((subject) => ({ ...subject, edition, narrow: ofEdition(edition) }));
  return found(subjects, component) ?? unknownProduct(component, index);
}

function isWordPress({ vendor }: Component): boolean {
  return WORDPRESS_VENDOR.test(squash(vendor));
}

function identifyInWordPress(component: Component, index: ProductIndex): Identity {
  const isCore = WORDPRESS_CORE.test(squash(component.product));
  const asProduct = { ...component, vendor: "wordpress", product: isCore ? "wordpress" : component.product };
  const plugins = isCore ? [] : pluginSubjects(index, component);
  // Old records file some plugins under WordPress's own name.
  const products = makerSubjects(index, asProduct, { exact: true }).filter(({ key }) =>
    !plugins.some((each) => each.key === key)
  );
  const message = `No record names the WordPress plugin or theme ${quoted(component.slug || component.product)}.`;
  return found([...plugins, ...products], component) ?? { reason: "unknown_product", message };
}

/** When the vendor makes no such product, it may be missing, or just not the one that the sources name. */
function identifyByGuess(component: Component, around: Surroundings): Identity | undefined {
  const { vendor, product } = component;
  // Python's `redis` is a library, whether or not an advisory names it.
  if (ecosystemOfLanguage(vendor) ?? formatInVersion(component)) return undefined;
  const anyOwner = NO_VENDOR.has(squash(vendor)) || makerKey(vendor) === makerKey(plainWords(product).join(" "));
  for (const maker of [...anyOwner ? [""] : [], ...likelyMakers(around.index, product, { anyOwner })]) {
    if (ecosystemNamed(maker) ?? namedInVendor(maker)) continue;
    const identity = identifyWithAliases({ ...component, vendor: maker }, around);
    if (isFailure(identity) || identity.subjects.length === 0) continue;
    const name = identity.subjects[0]!.key.split("|").slice(1).join(":");
    const guess = `the vendor makes no such product, so it is taken to be ${name}`;
    return {
      subjects: identity.subjects.map((subject) => withGuess(subject, guess)),
      // A clean result on a guess needs saying as much as a finding does.
      warnings: [`${quoted(product)} of ${quoted(vendor)} is taken to be ${name}. Send that vendor, or add an alias.`],
    };
  }
  return undefined;
}

function unknownProduct({ vendor, product }: Component, index: ProductIndex): Identity {
  const others = suggestions(index, product);
  const hint = others.length > 0 ? ` If it is ${others.join(" or ")}, send that name or add an alias.` : "";
  return { reason: "unknown_product", message: `No record names ${quoted(product)} of ${quoted(vendor)}.${hint}` };
}
