/** One release of an rpm distribution fixes a flaw several times: for each module stream, and each minor release. */
import type { Assumption, Claim } from "../model/mod.ts";
import { type Scheme, SCHEMES } from "../versions/mod.ts";
import type { Candidate } from "./candidate.ts";
import type { Rule } from "./claims.ts";
import { byAge } from "./release.ts";
import { mapClaims } from "./rows.ts";
import { type RulesByFlaw, rulesOfProduct } from "./rules.ts";

const EPOCH = /^\d+:/;
/** `.el9_2` and `.module+el8.6.0` are builds for one minor release, as SUSE's `-150400.` are for a service pack. */
const MINOR_MARK = /\.el(\d+)_(\d+)|module[+_]el(\d+)\.(\d+)|-(15)0(\d)00\./;
const SAME_MODULE = 3;

/** `rpm -qa` prints no epoch, and read as epoch 0 the version would look older than any fix. */
const WITHOUT_EPOCH: Scheme = { ...SCHEMES.rpm, parse: (text) => SCHEMES.rpm.parse(text.replace(EPOCH, "")) };

/** What is known of an installed rpm besides its version. */
export interface RpmFacts {
  /** It is looked up under its source's name, whose epoch may differ. */
  hasUnknownEpoch?: boolean;
  /** Such as `postgresql:13`. */
  module?: string;
  /** The system's minor release, such as `9.2`. */
  minor?: string;
}

interface Build extends RpmFacts {
  name: string;
  version: string;
  scheme: Scheme;
}

export function asRpm(candidate: Candidate, facts: RpmFacts): Candidate {
  const { version, key } = candidate;
  const hasEpoch = EPOCH.test(version);
  const scheme = hasEpoch && !facts.hasUnknownEpoch ? candidate.scheme : WITHOUT_EPOCH;
  const build: Build = { ...facts, name: key.split("|")[1]!, version, scheme };
  return {
    ...candidate,
    scheme,
    narrow(all: Rule[]): Rule[] {
      const published = all.filter(({ claim }) => claim.source !== "site");
      const own = ofMinorRelease(ofModule(ofKernel(published, version), build), build);
      // Copies differ in age, and Red Hat's VEX can call a flaw open that a later erratum fixes.
      const kept = new Set(own.some(fixOf) ? own.filter((rule) => fixOf(rule) || isUnaffected(rule.claim)) : own);
      return all.filter((rule) => rule.claim.source === "site" || kept.has(rule));
    },
    assumptionFor(rule: Rule): Assumption | undefined {
      const fix = fixOf(rule);
      if (fix.includes(".module") && likeness(rule, build) < 2) return { code: "module_stream" };
      return !hasEpoch && !facts.hasUnknownEpoch && /^[1-9]\d*:/.test(fix) ? { code: "epoch" } : undefined;
    },
  };
}

/**
 * Takes a binary package and then its sources. Errata name each binary that they fix, but VEX may name only the source.
 * So a fix for one stream may lie under one name, and another stream's open flaw under the other.
 */
export function narrowedTogether(candidates: Candidate[]): Candidate[] {
  const [ofBinary, ...ofSources] = candidates.map(rulesOfProduct);
  const rulesOn = (flaw: string): Rule[] => {
    const own = ofBinary!.get(flaw) ?? [];
    // A binary's own fix goes first, since it may be versioned apart from its source.
    const isSettled = (rule: Rule): boolean =>
      own.some((each) =>
        isUnaffected(each.claim) || (fixOf(each) && fixOf(rule) && each.claim.stream === rule.claim.stream)
      );
    const more = ofSources.flatMap((flaws) => flaws.get(flaw) ?? []).filter((rule) =>
      rule.id.startsWith("CVE-") && !isSettled(rule)
    );
    return candidates[own.length > 0 ? 0 : 1]!.narrow!([...own, ...more], flaw);
  };
  return candidates.map((each) => ({
    ...each,
    narrow(rules, flaw): Rule[] {
      const kept = rulesOn(flaw);
      return rules.filter((rule) => kept.includes(rule));
    },
  }));
}

/** Rocky Linux's feed keeps only an epoch's last digit, so bind's `32:` reads as `2:`, below every installed version. */
export function withWholeEpochs(candidate: Candidate, installed: string): Candidate {
  const [, epoch, last] = /^(\d+(\d)):/.exec(installed) ?? [];
  if (epoch === undefined) return candidate;
  const rows = mapClaims(candidate.rows, (claim) => ({
    ...claim,
    ranges: claim.ranges?.map((range) =>
      range.fixed?.startsWith(`${last}:`) ? { ...range, fixed: range.fixed.replace(EPOCH, `${epoch}:`) } : range
    ),
  }));
  return { ...candidate, rows };
}

/** Rocky Linux's cloud kernels have errata of their own, under the plain kernel's name. */
function ofKernel(rules: Rule[], version: string): Rule[] {
  const own = rules.filter((rule) => fixOf(rule).includes(".cloud") === version.includes(".cloud"));
  return own.length > 0 || !version.includes(".cloud") ? own : rules;
}

function ofModule(all: Rule[], build: Build): Rule[] {
  if (!all.some((rule) => rule.claim.modules ?? fixOf(rule).includes(".module"))) return all;
  const rules = all.filter((rule) => isOfModule(rule, build) !== false);
  // An extended stream's fix may be more like the installed version, and still not apply to it.
  const main = rules.filter((rule) => fixOf(rule) && !rule.claim.stream);
  const best = Math.max(0, ...main.map((rule) => likeness(rule, build)));
  const hasOpen = rules.some((rule) => !fixOf(rule) && !isUnaffected(rule.claim));
  return rules.filter((rule) => !fixOf(rule) || likeness(rule, build) >= Math.max(best, Number(hasOpen)));
}

/** Undefined where neither the inventory nor the version tells. */
function isOfModule(rule: Rule, { module, name, version }: Build): boolean | undefined {
  const streams = (rule.claim.modules ?? []).map((each) => each.split(":") as [name: string, stream: string]);
  if (streams.length === 0) return undefined;
  if (module && streams.some(([each]) => module.startsWith(`${each}:`))) return rule.claim.modules!.includes(module);
  const fix = fixOf(rule);
  if (!fix && !version.includes(".module")) return false;
  const isOf = (text: string, stream: string): boolean => text.replace(EPOCH, "").startsWith(`${stream}.`);
  // A module's main packages have its stream's number as their version. Those that it bundles don't.
  const numbered = streams.filter(([each, stream]) =>
    fix ? isOf(fix, stream) : name === each && /^[\d.]+$/.test(stream)
  );
  return numbered.length === 0 ? undefined : numbered.some(([, stream]) => isOf(version, stream));
}

/** How many of the first two numbers the fix shares with the installed version, unless its module settles it. */
function likeness(rule: Rule, build: Build): number {
  if (isOfModule(rule, build)) return SAME_MODULE;
  const [own, other] = [build.version, fixOf(rule)].map((version) => version.replace(EPOCH, "").split(/[.-]/, 2));
  return own![0] !== other![0] ? 0 : own![1] !== other![1] ? 1 : 2;
}

/**
 * An extended stream's fix mostly sorts below builds that lack it, so it clears only that stream's own builds. No
 * inventory names the subscription, but a build's mark names its minor release.
 */
function ofMinorRelease(rules: Rule[], { version, scheme, minor }: Build): Rule[] {
  const mark = minorOf(version);
  const main = rules.filter(({ claim }) => !claim.stream);
  const own = rules.filter((rule) => mark && fixOf(rule) && (rule.claim.stream ?? minorOf(fixOf(rule))) === mark);
  if (own.length > 0) {
    const isFixed = (rule: Rule): boolean => {
      const [installed, fix] = [scheme.parse(version), scheme.parse(fixOf(rule))];
      return installed !== undefined && fix !== undefined && scheme.compare(installed, fix) >= 0;
    };
    // A system that has moved on keeps old builds, and gets its fixes from the main stream.
    const hasMovedOn = minor !== undefined && minor !== mark && main.some(fixOf);
    if (!hasMovedOn || own.every(isFixed)) return own;
  }
  const release = mark ?? minor;
  return rules.filter(({ claim: { stream } }) =>
    !stream || stream === minor || stream === mark || (main.length === 0 && (!release || byAge(stream, release) >= 0))
  );
}

/** Whether an upgrade leaves a minor release that has fixes of its own, which builds for a later one may lack. */
export function leavesOwnFixes(installed: string, upgrade: string, flaws: RulesByFlaw): boolean {
  const mark = upgrade === "" ? undefined : minorOf(installed);
  return mark !== undefined && minorOf(upgrade) !== mark &&
    [...flaws.values()].some((rules) => rules.some((rule) => minorOf(fixOf(rule)) === mark));
}

function minorOf(version: string): string | undefined {
  return MINOR_MARK.exec(version)?.slice(1).filter(Boolean).join(".");
}

function fixOf({ claim }: Rule): string {
  return claim.ranges?.[0]?.fixed ?? "";
}

function isUnaffected({ ranges, unsure, words }: Claim): boolean {
  return (ranges ?? unsure ?? words) === undefined;
}
