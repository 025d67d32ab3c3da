import { quote } from "../base/mod.ts";
import type { Component } from "../model/mod.ts";
import { type Inventory, some } from "./inventory.ts";
import { hasDistributionPurl, resolvePurl } from "./package_url.ts";
import { mapInSteps, type Steps } from "./steps.ts";

/** One entry of an SBOM of either format, as the document words it. */
export interface Entry {
  kind: "package" | "operating-system" | "file";
  component: Component;
}

/** Turns an SBOM's entries into components. Its operating system becomes the release of its distribution's packages. */
export function* inventoryOf(entries: Entry[]): Steps<Inventory> {
  const warnings: string[] = [];
  const files = new Set(entries.filter(isBareFile));
  if (files.size > 0) {
    const names = some([...files].map((entry) => quote(entry.component.product)));
    warnings.push(`Files with no version, purl or CPE can't be scanned: ${names}.`);
  }
  const listed = yield* mapInSteps(
    entries.filter((entry) => !files.has(entry)),
    ({ kind, component }) => ({ kind, component: named(resolvePurl(component)) }),
  );
  const packages = new Set(listed.filter((entry) => hasDistributionPurl(entry.component)));
  const systems = listed.filter((entry) => entry.kind === "operating-system" && !packages.has(entry));
  const releases = new Set(
    systems.map(({ component }) => [component.product, component.version ?? []].flat().join("-")),
  );
  if (packages.size === 0 || releases.size !== 1) {
    return { components: listed.map((entry) => entry.component), warnings };
  }
  // The packages stand for the system. Its own CPE would match every flaw that any of them ever had.
  for (const { component } of packages) component.distro ??= [...releases][0];
  const components = listed.filter((entry) => entry.kind !== "operating-system" || packages.has(entry));
  return { components: components.map((entry) => entry.component), warnings };
}

function isBareFile({ kind, component }: Entry): boolean {
  return kind === "file" && !component.version && !component.purl && !component.cpe;
}

/** An entry with no name still counts, and comes back as unchecked. */
function named(component: Component): Component {
  return component.product ? component : { ...component, product: "(no name)" };
}
