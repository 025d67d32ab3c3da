/** Whether a document's product is what an inventory describes. */
import { packageOf, sameVersion } from "../../inventory/mod.ts";
import { folded, type InventorySubject, type Package } from "../../model/mod.ts";
import { parseCpe, parsePurl } from "../../naming/mod.ts";
import type { Product } from "./statement.ts";
import { isInRange } from "./vers.ts";

const MAX_NAME = 2000;
const IMAGE_TYPES = ["oci", "docker"];
/** These types say how a product is kept or shipped. Tools differ in which they give it. */
const LOOSE_TYPES = ["generic", "github", "gitlab", "bitbucket", "application"];

/** A product's name, taken apart. What is not known is `""`. */
export interface Identity {
  /** A purl's type. */
  type: string;
  /** A purl's namespace, or an image's registry and path. */
  owner: string;
  name: string;
  version: string;
  digest: string;
  range: string;
}

/** It takes a purl, a CPE, `registry/path/image:tag@digest`, `name@version` or a plain name. */
export function identityOf(product: Product): Identity {
  const [purl, cpe] = [parsePurl(product.purl ?? ""), parseCpe(product.cpe ?? "")];
  const text = (product.name ?? "").slice(0, MAX_NAME);
  const [, path = "", last = "", tag = "", after = ""] =
    /^(?:(.*)\/)?([^/:@]*)(?::([^/@]*))?(?:@([^/]*))?$/s.exec(text) ??
      ["", "", text];
  const ofCpe = cpe && !["*", "-"].includes(cpe.version) ? cpe.version : "";
  const versions = [product.version, purl?.version, purl?.qualifiers.tag, after, tag, ofCpe].filter(
    Boolean,
  ) as string[];
  const isDigest = (version: string): boolean => /^sha\d+:/.test(version);
  const isImage = IMAGE_TYPES.includes(purl?.type ?? "");
  const name = folded(purl?.name.split("/").at(-1) ?? (last || cpe?.product || ""));
  const owner = folded(purl ? isImage && purl.qualifiers.repository_url || purl.namespace : path);
  return {
    type: isImage ? "oci" : purl && !LOOSE_TYPES.includes(purl.type) ? purl.type : "",
    // Docker Hub has several names, and some tools end `repository_url` with the image's own.
    owner: (isImage && owner.endsWith(`/${name}`) ? owner.slice(0, -name.length - 1) : owner)
      .replace(/^https?:\/\//, "").replace(/^(?:(?:index\.)?docker\.io(?:\/|$))/, ""),
    name,
    version: versions.find((version) => !isDigest(version)) ?? "",
    digest: versions.find(isDigest) ?? "",
    range: product.range ?? "",
  };
}

/** Whether nothing that both say tells them apart. */
export function isSameProduct(a: Identity, b: Identity): boolean {
  const agree = (member: "type" | "owner"): boolean => !a[member] || !b[member] || a[member] === b[member];
  return a.name !== "" && a.name === b.name && agree("type") && agree("owner");
}

export function isVersioned({ version, digest, range }: Identity): boolean {
  return version !== "" || digest !== "" || range !== "";
}

/** Whether a statement about `stated` holds at the version of `own`. Undefined if that is not known. */
export function holdsAt(stated: Identity, own: Pick<Identity, "version" | "digest">): boolean | undefined {
  if (stated.digest) return own.digest ? stated.digest === own.digest : undefined;
  if (!isVersioned(stated) || stated.range.endsWith("/*")) return true;
  if (!own.version) return undefined;
  return stated.range ? isInRange(own.version, stated.range) : sameVersion(stated.version, own.version);
}

/** A subject's name, and its name with its version. A decision keeps one, and lapses once no part has it. */
export function productLabels(subject: InventorySubject): [string, string] {
  const { name, version, digest } = identityOf(subject);
  return [name, `${name}@${digest || version}`];
}

export function asPackage({ vendor = "", name = "", version, purl, cpe }: Product): Package {
  return packageOf({ vendor, product: name, version, purl: purl || undefined, cpe: cpe || undefined });
}

/** Whether a purl names a package of a registry or a distribution, which is the same wherever it is installed. */
export function isPackagePurl(product: Product): boolean {
  const { type } = identityOf(product);
  return type !== "" && type !== "oci";
}

/** A package as a decision names it: by its purl with no version or qualifiers, else by its name. */
export function decisionName({ namedBy, purls: [purl], listed }: Package): string {
  if (namedBy !== "purl") return listed.slug ?? listed.product;
  return purl!.replace(/\?[^#]*/, "").replace(/@[^/@#]*(?=#|$)/, "");
}

export function describe({ purl, cpe, vendor, name, version, range, ref }: Product): string {
  const versions = range || (version && !purl?.includes("@") ? version : "");
  return [purl || (name ? [vendor, name] : cpe || ref), versions].flat().filter(Boolean).join(" ").slice(0, 300);
}
