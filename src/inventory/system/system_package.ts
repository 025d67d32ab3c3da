import type { Component, OperatingSystem } from "../../model/mod.ts";
import { purlComponent } from "../components.ts";

export interface SystemPackage {
  type: "deb" | "rpm" | "apk";
  name: string;
  version: string;
  /** An rpm's Vendor tag. */
  supplier?: string;
  /** Those of its purl, but for `distro`. */
  qualifiers: Record<string, string | undefined>;
}

/** Where purls name a distribution otherwise than its os-release does. */
const NAMESPACES: Record<string, string> = { rhel: "redhat", "opensuse-leap": "opensuse", "fedora-modular": "fedora" };

export function systemComponent(pkg: SystemPackage, os?: OperatingSystem): Component {
  const { type, name, version, supplier, qualifiers } = pkg;
  const distro = os && [os.name, os.version].filter(Boolean).join("-");
  const namespace = os && (NAMESPACES[os.name] ?? os.name);
  const { purl } = purlComponent(type, namespace ? `${namespace}/${name}` : name, version, { ...qualifiers, distro });
  return { vendor: namespace ?? type, product: name, version, purl, module: qualifiers.rpmmod, supplier };
}
