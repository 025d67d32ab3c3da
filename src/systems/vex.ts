/** The kept systems, as VEX documents are matched with them. */
import { Holdings, type Installed } from "../triage/mod.ts";
import { readPackages } from "./inventories.ts";
import { installedIn, scopeOf } from "./select.ts";
import { isOpen, type KeptPackage, type SiteState } from "./state.ts";
import type { Storage } from "./storage.ts";

/** Of one system, or with none of all. */
export function holdingsOf(storage: Storage, state: SiteState, system: string | undefined): Holdings {
  const scope = scopeOf(state, { system });
  const installed = new Map<KeptPackage, Installed>(
    installedIn(state, scope).map(([pkg]) => [
      pkg,
      { resolved: pkg.resolved, flaws: pkg.findings.filter(isOpen).map(({ detail }) => detail.ids) },
    ]),
  );
  const systems = (scope ?? [...state.systems.values()]).map((each) => ({
    name: each.name,
    parts: each.parts.map((part) => ({
      subject: part.subject,
      installed: () => part.packages.map((pkg) => installed.get(pkg)!),
      listed: () => readPackages(storage, each, part),
    })),
  }));
  return new Holdings(systems, installed.values());
}
