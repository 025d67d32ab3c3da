import { codeOf } from "../../base/mod.ts";
import { type Component, type Finding, MAX_COMPONENTS, type ScanResponse } from "../../model/mod.ts";

/** The codes of refusals that a smaller batch may not meet. */
const TOO_MUCH = ["too_many_findings", "batch_too_large"];

/** Scans any number of components in batches, halving one that is too much, and joins the answers into one. */
export async function scanInBatches(
  components: Component[],
  scanBatch: (batch: Component[]) => Promise<ScanResponse>,
): Promise<ScanResponse> {
  const answers: ScanResponse[] = [];
  for (let start = 0, size = MAX_COMPONENTS; start < components.length;) {
    const batch = components.slice(start, start + size);
    try {
      answers.push(await scanBatch(batch));
      start += batch.length;
    } catch (error) {
      if (batch.length === 1 || !TOO_MUCH.includes(codeOf(error) ?? "")) throw error;
      size = Math.ceil(batch.length / 2);
    }
  }
  return join(answers);
}

function join(answers: ScanResponse[]): ScanResponse {
  const results = answers.flatMap((answer) => answer.results).sort(byUrgency);
  const undecided = answers.flatMap((answer) => answer.undecided ?? []);
  return {
    matched_cves: results.length,
    checked: answers.reduce((sum, answer) => sum + answer.checked, 0),
    results,
    advisories: answers.flatMap((answer) => answer.advisories),
    unchecked: answers.flatMap((answer) => answer.unchecked),
    ...(undecided.length > 0 && { undecided }),
    upgrades: answers.flatMap((answer) => answer.upgrades),
    warnings: [...new Set(answers.flatMap((answer) => answer.warnings))],
  };
}

function byUrgency(a: Finding, b: Finding): number {
  return Number(b.cisa_kev) - Number(a.cisa_kev) || b.epss - a.epss;
}
