import type { ProductIndex } from "../../dataset/mod.ts";
import type { Package } from "../../model/mod.ts";
import { ecosystemNamed, parsePurl } from "../../naming/mod.ts";
import { type Identity, isUnchecked, type MatchContext } from "../candidate.ts";
import { advisedCandidates, identifyInEcosystem } from "../ecosystem.ts";
import { identified, vendorCandidates } from "../vendor_products.ts";

const ACTIONS = ecosystemNamed("GitHub Actions")!;
/** An action's `v4` or `v4.1` moves with each release under it. */
const MOVING_TAG = /^v?\d+(?:\.\d+)?$/;
const NEWEST = ".999999";

/** A package of a registry such as npm. */
export function matchLibrary(pkg: Package, { index }: MatchContext): Identity | undefined {
  if (pkg.key.kind !== "library") return matchAction(pkg, index);
  const ecosystem = ecosystemNamed(pkg.key.ecosystem);
  if (!ecosystem) return { reason: "no_data", code: "package_type", type: pkg.key.ecosystem };
  if (ecosystem === ACTIONS) return identifyAction(pkg, index);
  const identity = identifyInEcosystem(index, ecosystem, ecosystem.name === "Go" ? nestedModule(pkg, index) : pkg);
  // RubyGems, Composer and Go are also products, from vendors of the same name.
  const isItself = pkg.namedBy === "text" && ecosystemNamed(pkg.product) === ecosystem;
  return (isItself && isUnchecked(identity) ? identified(vendorCandidates(index, pkg), pkg) : undefined) ?? identity;
}

/** A purl's subpath should name a package in the module, but some tools put the end of a module's path there. */
function nestedModule(pkg: Package, index: ProductIndex): Package {
  const subpath = pkg.purls.filter((purl) => purl.includes("#")).map(parsePurl)[0]?.subpath;
  const nested = { ...pkg, product: `${pkg.product}/${subpath}` };
  return subpath && advisedCandidates(index, ecosystemNamed("Go")!, nested).length > 0 ? nested : pkg;
}

/** `pkg:github` names any repository, so it is an action only if the advisories of actions name it. */
function matchAction(pkg: Package, index: ProductIndex): Identity | undefined {
  const purl = pkg.purls.map(parsePurl).find((each) => each?.type === "github");
  if (!purl) return undefined;
  const repository = `${purl.namespace}/${purl.name}`;
  const action = [`${repository}/${purl.subpath}`, repository].map((product) => ({ ...pkg, product }))
    .find((each) => advisedCandidates(index, ACTIONS, each).length > 0);
  return action && identifyAction(action, index);
}

/** A moving tag has the flaws of its newest release for sure, and may still point at any other. */
function identifyAction(pkg: Package, index: ProductIndex): Identity {
  const identity = identifyInEcosystem(index, ACTIONS, pkg);
  if (isUnchecked(identity) || !MOVING_TAG.test(pkg.version)) return identity;
  const candidates = identity.candidates.map((each) => ({ ...each, version: pkg.version + NEWEST }));
  return { ...identity, candidates, doubtful: identity.candidates };
}
