import type { JSX } from "preact";
import type { FindingCounts } from "../../../model/mod.ts";
import type { Query } from "../lib/api.ts";
import { useKnowsKev } from "../lib/session.ts";
import { type Tile, Tiles } from "./text.tsx";

/** The totals of a site or a system. `rows` gives the link to the findings that pass a filter. */
export function Counts(
  { findings, rows, more }: { findings: FindingCounts; rows(filter: Query): string; more: Tile[] },
): JSX.Element {
  return (
    <Tiles
      tiles={[
        [useKnowsKev() ? findings.cisa_kev : "unknown", "known exploited", "bad", rows({ cisa_kev: true })],
        [findings.malicious, "malicious", "bad", rows({ malicious: true })],
        [findings.critical, "critical", "bad", rows({ severity: "critical" })],
        [findings.open, "open findings", undefined, rows({})],
        [findings.triaged, "triaged", undefined, rows({ state: "triaged" })],
        ...more,
      ]}
    />
  );
}
