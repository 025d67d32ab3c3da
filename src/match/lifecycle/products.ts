/** Finds a package among the products whose release cycles the snapshot knows. */
import type { Lifecycle, Package } from "../../model/mod.ts";
import {
  ecosystemNamed,
  packageId,
  packageKeyOf,
  parseCpe,
  parsePurl,
  squash,
  vendorNameKey,
} from "../../naming/mod.ts";
import { isNoVendor, plainWords } from "../display_name.ts";

/** Words after a product's name that leave it the same product. */
const SAME_PRODUCT =
  /^(?:v?\d+[gci]?|r\d|server|edition|subscription|enterprise|standard|community|professional|pro|ce|ee|esr|lts|ltsc|runtime|firmware|software|se|update)$/;

/** Libraries that are versioned with a product whose entry does not name them. */
const PARTS: [ecosystem: string, name: RegExp, product: string][] = [
  ["Go", /^(?:stdlib|go|toolchain)$/, "go"],
  ["Maven", /^org\.springframework:spring-core$/, "spring-framework"],
  ["Maven", /^org\.apache\.tomcat(?:\.embed)?:tomcat-(?:catalina|embed-core)$/, "tomcat"],
];

export class LifecycleProducts {
  readonly #byKey = new Map<string, Lifecycle[]>();

  constructor(private readonly all: Record<string, Lifecycle>) {
    for (const [name, product] of Object.entries(all)) {
      const { label, aliases, purls, cpes } = product;
      const keys = [
        // "Apache Tomcat" is also plain "Tomcat".
        ...[name, label, ...aliases, label.replace(/^\S+ /, "")].map(squash),
        ...cpes.flatMap((cpe) => parseCpe(cpe) ?? []).map((cpe) => vendorNameKey(cpe.vendor) + squash(cpe.product)),
        ...purls.flatMap(libraryId),
      ];
      for (const key of new Set(keys)) this.#byKey.set(key, [...this.#byKey.get(key) ?? [], product]);
    }
  }

  /** By its name at endoflife.date. */
  get(name: string): Lifecycle | undefined {
    return Object.hasOwn(this.all, name) ? this.all[name] : undefined;
  }

  /** A library goes only by its registry's name: PyPI's `redis` is not the server. */
  ofLibrary({ key }: Package): Lifecycle | undefined {
    if (key.kind !== "library") return undefined;
    const part = PARTS.find(([ecosystem, name]) => ecosystem === key.ecosystem && name.test(key.name));
    return part ? this.get(part[2]) : this.#byKey.get(packageId(key))?.[0];
  }

  named(vendor: string, product: string): Lifecycle | undefined {
    const owner = isNoVendor(vendor) ? "" : vendorNameKey(vendor);
    const words = plainWords(product);
    if (words.length > 1 && words[0] === owner && !this.#byKey.has(words.join(""))) words.shift();
    while (words.length > 0) {
      const name = words.join("");
      const found = this.#byKey.get(owner + name)?.[0] ??
        this.#byKey.get(name)?.find((each) => squash(each.label) === name || owner === "" || isMadeBy(each, owner));
      if (found || !SAME_PRODUCT.test(words.pop()!)) return found;
    }
    return undefined;
  }
}

/** Another vendor's "Vault" is not HashiCorp's. */
function isMadeBy({ label, cpes }: Lifecycle, owner: string): boolean {
  const vendors = [label.split(" ")[0]!, ...cpes.flatMap((cpe) => parseCpe(cpe)?.vendor ?? [])].map(vendorNameKey);
  return vendors.some((vendor) => vendor !== "" && (vendor.startsWith(owner) || owner.startsWith(vendor)));
}

function libraryId(text: string): string[] {
  const purl = parsePurl(text);
  if (!purl || !ecosystemNamed(purl.type)) return [];
  return [packageId(packageKeyOf(purl.type, [purl.namespace, purl.name].filter(Boolean).join("/")))];
}
