/** A product of a CSAF tree as an inventory would list it: a vendor, a name and versions. */
import type { CsafProduct } from "./document.ts";

export interface Listing {
  vendor: string;
  /** Its model numbers come last, in square brackets, with `*` for any characters. */
  name: string;
  /** As the advisory writes them. */
  versions: string;
}

const VERSION_BRANCHES = ["product_version", "product_version_range", "service_pack", "patch_level"];
const MAX_NAME_LENGTH = 300;
/** A model number in brackets: `(6ES7516-3AN02-0AB0)`, `(1756-L8z)` or `(part numbers BMXP34*)`. */
const MODELS_IN_NAME = /\((?:part numbers? ([^()]+)|((?=[^()]*\d)(?=[^()]*[A-Z])[A-Z\d]+(?: ?- ?[A-Z\dxyz.*]+)+))\)/g;
const MIN_MODEL_LENGTH = 7;
/** A distribution's packages and images have readers of their own. */
const DISTRIBUTED = /^pkg:(?:rpm|rpmmod|deb|apk|oci)\//;

/** Undefined for a distribution's package. `publisher` is the vendor where the tree names none. */
export function listingOf(product: CsafProduct, publisher: string): Listing | undefined {
  if (product.relationship) {
    const [part, host] = [product.relationship.part, product.relationship.host].map((each) =>
      listingOf(each, publisher)
    );
    // Firmware goes by its device's name, and any other part by its own.
    const isFirmware = part && host && (/firmware/i.test(part.name) || host.versions === "");
    return isFirmware ? { ...host, versions: part.versions } : part;
  }
  if (DISTRIBUTED.test(product.purl)) return undefined;
  const branches = (...categories: string[]): string[] =>
    product.branches.filter(({ category }) => categories.includes(category)).map(({ name }) => name);
  const [family = "", own = ""] = [branches("product_family").at(-1), branches("product_name").at(-1)];
  const branchName = own.includes(family) ? own : `${family} ${own}`.trim();
  // With no branches, the version is at the end of the full name.
  const [, fullName = "", last = ""] = /^(.*?)(?::? ((?:[<>]=? ?)?v?\d+\.\d\S*))?$/is.exec(
    product.name.slice(0, MAX_NAME_LENGTH),
  )!;
  const versions = branches(...VERSION_BRANCHES).reduce(
    (all, next) => next.includes(all) ? next : `${all} ${next}`,
    "",
  );
  return {
    vendor: branches("vendor")[0] || publisher,
    name: withModels((branchName || fullName).slice(0, MAX_NAME_LENGTH), product.models),
    versions: versions || (branchName ? "" : last),
  };
}

function withModels(written: string, stated: string[]): string {
  const models = [...stated];
  const name = stated.reduce((rest, model) => rest.replace(`(${model})`, ""), written.replace(/[[\]]/g, " "))
    .replace(MODELS_IN_NAME, (aside, several?: string, one = "") => {
      if (!several && one.length < MIN_MODEL_LENGTH) return aside;
      models.push(
        ...several?.replace(/\bexcluding\b.*/, "").split(/,| and | or /).filter((model) => /[\d*]/.test(model)) ??
          [one],
      );
      return "";
    }).replace(/\s+/g, " ").trim();
  const patterns = models.map((model) =>
    (/[a-w]/.test(model) ? model : model.replace(/[xyz]+|\.{2,}|\.(?=-|$)/g, "*")).replace(/[[\],\s]/g, "").replaceAll(
      "?",
      "*",
    )
  );
  return models.length > 0 ? `${name} [${[...new Set(patterns)].sort().join(", ")}]` : name;
}
