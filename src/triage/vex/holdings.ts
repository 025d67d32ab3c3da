/** The systems that statements are matched with, indexed so that no statement walks them all. */
import { groupBy } from "../../base/mod.ts";
import { folded, type InventorySubject, type Package } from "../../model/mod.ts";
import { type Identity, identityOf } from "./product.ts";

export interface Installed {
  resolved: Package;
  /** The ids of each open finding, in upper case. */
  flaws: string[][];
}

export interface HeldPart {
  subject?: InventorySubject;
  installed(): Iterable<Installed>;
  /** Its packages as they were uploaded, with their `bom-ref`s. */
  listed(): Promise<Package[]>;
}

export interface HeldSystem {
  /** A scan that keeps nothing has none. */
  name?: string;
  parts: HeldPart[];
}

/** A part, or with none a whole system, under the name that it has as a product. */
export interface Candidate {
  system: HeldSystem;
  part?: HeldPart;
  identity: Identity;
}

export class Holdings {
  readonly #candidates: Map<string, Candidate[]>;
  readonly #bySerial: Map<string | undefined, Candidate[]>;
  readonly #byName = new Map<string, Installed[]>();
  readonly #byFlaw = new Map<string, Installed[]>();
  readonly #contents = new Map<HeldPart, Set<Installed>>();
  readonly parts: Required<Candidate>[];

  /** `installed` has each distinct package once. */
  constructor(readonly systems: HeldSystem[], installed: Iterable<Installed>) {
    this.parts = systems.flatMap((system) =>
      system.parts.map((part) => ({ system, part, identity: identityOf(part.subject ?? {}) }))
    );
    const wholes = systems.map((system) => ({ system, identity: identityOf({ name: system.name }) }));
    this.#candidates = groupBy<Candidate, string>([...this.parts, ...wholes], ({ identity }) => identity.name);
    this.#bySerial = groupBy(this.parts, ({ part }) => part.subject?.serial);
    const add = (index: Map<string, Installed[]>, keys: string[], each: Installed): void =>
      new Set(keys).forEach((key) => index.get(key)?.push(each) ?? index.set(key, [each]));
    for (const each of installed) {
      const { key, product, listed } = each.resolved;
      add(this.#byName, [key.name, product, listed.product].map(folded), each);
      add(this.#byFlaw, each.flaws.flat(), each);
    }
  }

  named(name: string): Candidate[] {
    return this.#candidates.get(name) ?? [];
  }

  withSerial(serial: string | undefined): Candidate[] {
    return serial && this.#bySerial.get(serial) || [];
  }

  /** Those that may be this package, going by its name alone. */
  like({ key, product }: Package): Installed[] {
    return [...new Set([key.name, product].flatMap((name) => this.#byName.get(folded(name)) ?? []))];
  }

  withFlaw(ids: string[]): Installed[] {
    return [...new Set(ids.flatMap((id) => this.#byFlaw.get(id) ?? []))];
  }

  has(part: HeldPart, installed: Installed): boolean {
    if (!this.#contents.has(part)) this.#contents.set(part, new Set(part.installed()));
    return this.#contents.get(part)!.has(installed);
  }
}
