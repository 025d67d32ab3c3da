/**
 * Which systems a statement's product is. An unclear case matches nothing, since a wrong match would hide a finding.
 */
import { quote } from "../../base/mod.ts";
import type { Package } from "../../model/mod.ts";
import type { Candidate, HeldPart, HeldSystem, Holdings } from "./holdings.ts";
import { describe, holdsAt, type Identity, identityOf, isPackagePurl, isSameProduct, isVersioned } from "./product.ts";
import type { Subject, VexDocument } from "./statement.ts";

const SAY_WHICH = "Name the system that it is about.";

export interface LocateOptions {
  holdings: Holdings;
  /** The operator has said that the document is about the one system in `holdings`. */
  isSettled?: boolean;
  /** The document was given for a scan, which settles only the statements that name no product. */
  scanned?: unknown;
}

export class Locator {
  /** The document's products, with and without their versions. */
  readonly #products = { names: new Set<string>(), versions: new Set<string>() };
  readonly #wantedRefs = new Set<string>();
  readonly #refs = new Map<HeldPart, Map<string, Package>>();

  constructor({ statements }: VexDocument, private readonly options: LocateOptions) {
    const seen = new Set<unknown>();
    for (const { product, component, serial, scope } of statements.flatMap(({ subjects }) => subjects)) {
      if (component?.ref) this.#wantedRefs.add(component.ref);
      if (scope || (product && seen.has(product)) || (product && !component && isPackagePurl(product))) continue;
      seen.add(product);
      const { name, version, digest, range } = identityOf(product ?? {});
      this.#products.names.add(name || (serial ?? ""));
      this.#products.versions.add(JSON.stringify([name || serial, version, digest, range]));
    }
  }

  /** The parts or systems that are the subject's product, or why there are none. */
  async locate(subject: Subject, ids: string[]): Promise<Candidate[] | string> {
    const { holdings, isSettled, scanned } = this.options;
    const stated = identityOf(subject.product ?? {});
    const label = stated.name ? quote(describe(subject.product!)) : "the product";
    const linked = holdings.withSerial(subject.serial);
    const alike = linked.length > 0
      ? linked
      : stated.name
      ? this.#byName(stated, subject)
      : await this.#byRef(subject, ids);
    const isOnlyProduct = this.#products.versions.size === 1;
    if (alike.length > 0) {
      const isSure = isOnlyProduct && (isSettled || linked.length > 0);
      const found = alike.filter(({ identity }) => holdsAt(stated, identity) ?? isSure);
      if (found.length > 0) return found;
      return alike.some(({ identity }) => holdsAt(stated, identity) === undefined)
        ? `It is about ${label}, and the inventory does not say which version that is.${
          isOnlyProduct ? ` ${SAY_WHICH}` : ""
        }`
        : `It is about ${label}, and the inventory is of another version.`;
    }

    const [system] = holdings.systems;
    const isOfOtherBom = subject.serial && system?.parts.some((part) => part.subject?.serial);
    const mayAssume = isSettled || (scanned && !stated.name && !isOfOtherBom);
    // A statement by a package's publisher covers the package, and not the system that it is installed on.
    if (!mayAssume || (subject.product && !subject.component && isPackagePurl(subject.product))) {
      if (!stated.name) {
        return `It does not name its product, and no inventory is the BOM that it refers to. ${SAY_WHICH}`;
      }
      return `It is about ${label}, which is not the name or the subject of any inventory.${
        scanned ? "" : ` ${SAY_WHICH}`
      }`;
    }
    if (this.#isOtherProduct(system!, stated)) return `It is about ${label}, and the inventory is of another product.`;
    const kind = this.#products.names.size > 1 ? "products" : "versions";
    if (isOnlyProduct || (kind === "versions" && !isVersioned(stated))) return [{ system: system!, identity: stated }];
    return `It is about ${label}, one of several ${kind} in the document, and nothing says that this is the one.`;
  }

  /** The package that has this `bom-ref`. */
  async resolve(part: HeldPart, ref: string): Promise<Package | undefined> {
    if (!this.#refs.has(part)) {
      const pairs = (await part.listed()).flatMap((pkg) => pkg.bomRefs.map((each) => [each, pkg] as const));
      this.#refs.set(part, new Map(pairs.filter(([each]) => this.#wantedRefs.has(each))));
    }
    return this.#refs.get(part)!.get(ref);
  }

  #byName(stated: Identity, { product, component }: Subject): Candidate[] {
    // A host that is called nginx is not the package nginx.
    const needsPurl = !component && isPackagePurl(product!);
    const alike = this.options.holdings.named(stated.name).filter(({ identity }) =>
      isSameProduct(stated, identity) && (!needsPurl || identity.type !== "" || identity.owner !== "")
    );
    const withSubject = new Set(alike.filter(({ part }) => part).map(({ system }) => system));
    // A system's name may add the version that its subject lacks.
    const versions = new Map(alike.filter(({ part }) => !part).map(({ system, identity }) => [system, identity]));
    return alike.filter(({ system, part }) =>
      part || !(withSubject.has(system) || this.#isOtherProduct(system, stated))
    )
      .map((each) =>
        isVersioned(each.identity) ? each : { ...each, identity: versions.get(each.system) ?? each.identity }
      );
  }

  /**
   * A `bom-ref` that only one inventory has. A purl does not identify one, since every BOM with that library has it.
   */
  async #byRef({ component, serial }: Subject, ids: string[]): Promise<Candidate[]> {
    const { holdings, isSettled } = this.options;
    if (!component?.ref) return [];
    const flawed = holdings.withFlaw(ids);
    const found: Candidate[] = [];
    for (const candidate of holdings.parts) {
      const { part } = candidate;
      if (serial && part.subject?.serial && !isSettled) continue;
      const isHere = part.subject?.bomRef === component.ref ||
        (flawed.some((each) => holdings.has(part, each)) && await this.resolve(part, component.ref));
      if (isHere && found.push(candidate) > 1) return [];
    }
    return found;
  }

  /** Whether the system's own purl says that it is something else. */
  #isOtherProduct({ parts }: HeldSystem, stated: Identity): boolean {
    return stated.type !== "" && parts.every(({ subject }) => {
      const own = identityOf(subject ?? {});
      return own.type === stated.type && !isSameProduct(stated, own);
    });
  }
}
