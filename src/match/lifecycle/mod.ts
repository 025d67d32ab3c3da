/** When what is installed stops getting fixes. */
import type { ProductIndex } from "../../dataset/mod.ts";
import type { EndOfLife, Lifecycle, OperatingSystem, Package, ReleaseCycle } from "../../model/mod.ts";
import { installedWindows, isMicrosofts, microsoftName, parseRelease } from "../../naming/mod.ts";
import { programNamed } from "../microsoft/programs.ts";
import { formatInVersion } from "../release.ts";
import { cycleOf, windowsCycleOf } from "./cycles.ts";
import { LifecycleProducts } from "./products.ts";

const MAX_NAME_LENGTH = 500;

/** The distributions whose names are not those of their entries. */
const SYSTEMS: Record<string, string> = { "Red Hat": "rhel", "SUSE": "sles" };

const indexed = new WeakMap<object, LifecycleProducts>();

export class Lifecycles {
  /** `today` is a UTC date, such as `2025-03-11`. */
  private constructor(
    private readonly index: ProductIndex,
    private readonly products: LifecycleProducts,
    private readonly today: string,
  ) {}

  /** Undefined if the snapshot has no end-of-life dates. */
  static of(index: ProductIndex, now: number): Lifecycles | undefined {
    const all = index.lifecycles();
    if (!all) return undefined;
    if (!indexed.has(all)) indexed.set(all, new LifecycleProducts(all));
    return new Lifecycles(index, indexed.get(all)!, new Date(now).toISOString().slice(0, 10));
  }

  /** A distribution's package has none of its own: it gets fixes for as long as its system does. */
  ofPackage(pkg: Package): EndOfLife | undefined {
    const { key, vendor, product: name, version } = pkg;
    if (vendor.length + name.length + version.length > MAX_NAME_LENGTH) return undefined;
    if (key.kind === "library") return this.#inCycle(this.products.ofLibrary(pkg), { name: "", version });
    if (key.kind === "product" && isMicrosofts(vendor, name)) return this.#ofMicrosoft(microsoftName(name), version);
    if (key.kind === "product") {
      return formatInVersion(pkg) ? undefined : this.#inCycle(this.#named(vendor, name), { name, version });
    }
    // The system itself, or WordPress itself, may be listed as a component.
    if (key.kind === "distro") {
      return !version.includes("-") && parseRelease(name) ? this.ofSystem({ name, version }) : undefined;
    }
    return key.name === "wordpress" ? this.#inCycle(this.products.get("wordpress"), { name, version }) : undefined;
  }

  ofSystem({ name, version }: OperatingSystem): EndOfLife | undefined {
    if (isMicrosofts("", name)) return this.#ofMicrosoft(microsoftName(name), version);
    const distro = parseRelease(name)?.distro.name ?? name;
    const product = /stream/i.test(name)
      ? this.products.named("", name)
      : this.products.get(SYSTEMS[distro] ?? "") ?? this.products.named("", distro);
    // A release may be given by its code name.
    const numbered = /\d/.test(version) ? version : parseRelease(`${name} ${version}`)?.release ?? version;
    return this.#inCycle(product, { name: "", version: numbered });
  }

  /** A FortiGate has the cycles of FortiOS. */
  #named(vendor: string, name: string): Lifecycle | undefined {
    const names = [[vendor, name] as const, ...this.index.aliases(vendor, name)];
    return names.map(([owner, product]) => this.products.named(owner, product)).find(Boolean);
  }

  #ofMicrosoft(name: string, version: string): EndOfLife | undefined {
    const windows = installedWindows(name, version);
    if (windows) {
      const product = this.products.get(windows.role === "server" ? "windows-server" : "windows");
      return this.#endOf(product, product && windowsCycleOf(product.cycles, { ...windows, name, version }));
    }
    const program = programNamed(name, version);
    const known = program && "names" in program
      ? { name: program.names.find((each) => each.startsWith(".NET")) ?? program.names[0]!, version: program.version }
      : { name, version };
    return this.#inCycle(this.products.named("Microsoft", known.name), known);
  }

  #inCycle(product: Lifecycle | undefined, installed: { name: string; version: string }): EndOfLife | undefined {
    return this.#endOf(product, product && cycleOf(product.cycles, installed));
  }

  /** Undefined for a cycle whose end is not yet announced. */
  #endOf(product: Lifecycle | undefined, cycle: ReleaseCycle | undefined): EndOfLife | undefined {
    if (!product || !cycle?.end) return undefined;
    const date = cycle.end === true ? null : cycle.end;
    return { product: product.label, cycle: cycle.name, date, ended: date === null || date <= this.today };
  }
}
