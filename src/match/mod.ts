/** Components to findings. */
import { compareValues, RedoubtError } from "../base/mod.ts";
import type { Dataset } from "../dataset/mod.ts";
import type { Component, ScanResponse } from "../model/mod.ts";
import { nextTurn } from "../platform/mod.ts";
import { type Resolved, withExactNames } from "./exact_names.ts";
import { identify } from "./identify.ts";
import { flawsOnlyIn, judge, type Judgement } from "./judge.ts";
import type { Surroundings } from "./origin.ts";
import { Neighbours } from "./release.ts";
import { Report } from "./report.ts";
import { type Failure, isFailure } from "./subject.ts";

const TURN_MS = 8;
/** Bounds the time of a scan whose components each have thousands of flaws, and are clear of most. */
const MAX_COMPARISONS = 10_000_000;
/** No source's name is longer, and the cap bounds the time that the patterns for names can take. */
const MAX_NAME_LENGTH = 500;

type Outcome = Failure | { judgement: Judgement; hearsay: string[]; warnings: string[] };

/**
 * Judges each component against a dataset that has `products`. It gives the event loop a turn every few milliseconds.
 * A result too large to hold is a RedoubtError with the code `too_many_findings`, never a shortened list.
 */
export async function scan(dataset: Dataset, components: Component[]): Promise<ScanResponse> {
  const report = new Report(dataset, components);
  if (components.length === 0) report.warn("No components were sent, so nothing was checked.");
  const around: Surroundings = { index: dataset.products!, neighbours: new Neighbours() };
  let turnEnds = performance.now() + TURN_MS;
  const takeTurn = async (): Promise<void> => {
    await nextTurn();
    turnEnds = performance.now() + TURN_MS;
  };

  const resolved: Resolved[] = [];
  for (const component of components) {
    resolved.push(withExactNames(component));
    around.neighbours.add(resolved.at(-1)!);
    if (performance.now() > turnEnds) await takeTurn();
  }
  let comparisons = 0;
  let previous: { component: Component; outcome: Outcome } | undefined;
  for (const position of inOrderOfName(resolved)) {
    const component = components[position]!;
    const isRepeat = previous !== undefined && isSame(previous.component, component);
    const outcome: Outcome = isRepeat ? previous!.outcome : check(resolved[position]!, around);
    previous = { component, outcome };
    if (resolved[position]!.warning) report.warn(resolved[position]!.warning);
    if ("reason" in outcome) {
      report.fail(position, outcome);
    } else {
      outcome.warnings.forEach((warning) => report.warn(warning));
      report.add(position, outcome.judgement);
      report.addHearsay(position, outcome.hearsay);
      comparisons += costOf(outcome.judgement, isRepeat);
    }
    if (comparisons > MAX_COMPARISONS) {
      const message = "The components have too many flaws to judge in one scan. Send them in smaller batches.";
      throw new RedoubtError("too_many_findings", message);
    }
    if (performance.now() > turnEnds) await takeTurn();
  }
  return report.finish();
}

/** All the versions of a product are judged together, so that it is read from disk once. */
function inOrderOfName(components: Component[]): number[] {
  const names = components.map(({ source, product, version = "" }) => `${source || product}\n${version}`);
  return [...names.keys()].sort((a, b) => compareValues(names[a]!, names[b]!));
}

function isSame(a: Component, b: Component): boolean {
  return a.product === b.product && a.version === b.version && JSON.stringify(a) === JSON.stringify(b);
}

/** Working out a finding's fix takes several comparisons. A repeat is only checked against what is already listed. */
function costOf({ matches, undecided, decided }: Judgement, isRepeat: boolean): number {
  return isRepeat ? (matches.length + undecided.length) / 10 : decided + 2 * undecided.length + 5 * matches.length;
}

function check(component: Resolved, around: Surroundings): Outcome {
  const { vendor, product, slug, distro, source, version = "" } = component;
  if ([vendor, product, distro, source].some((name) => name && name.length > MAX_NAME_LENGTH)) {
    return { reason: "unknown_product", message: `No source has a name of more than ${MAX_NAME_LENGTH} characters.` };
  }
  if (version.length > MAX_NAME_LENGTH) {
    return {
      reason: "version_not_comparable",
      message: "The version is too long to be one. Send a plain release number.",
    };
  }
  const identity = identify({ ...component, slug: slug?.slice(0, MAX_NAME_LENGTH) }, around);
  if (isFailure(identity)) return identity;
  if (version.trim() === "") {
    return { reason: "version_missing", message: "It has no version. Send the installed one." };
  }
  const { subjects, hearsay = [], warnings = [] } = identity;
  return { judgement: judge(subjects), hearsay: hearsay.length > 0 ? flawsOnlyIn(hearsay, subjects) : [], warnings };
}
