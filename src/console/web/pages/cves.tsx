import type { JSX } from "preact";
import type { CveRecord, List } from "../../../model/mod.ts";
import { withQuery } from "../lib/api.ts";
import { useCall } from "../lib/calls.ts";
import { useRoute } from "../lib/route.ts";
import { percent } from "../lib/words.ts";
import { Choice, Field, Filters, SEVERITY_OPTIONS } from "../parts/forms.tsx";
import { type Column, Paged, usePaging } from "../parts/table.tsx";
import { FlawLink, Score, Signals, Title } from "../parts/text.tsx";

const SWITCHES = { cisa_kev: "Known exploited", has_exploit: "Public exploit", has_patch: "Fix available" };
const FILTERS = ["q", "vendor", "cwe_id", "severity", "epss_min", "published_since", ...Object.keys(SWITCHES)];

export const CVE_COLUMNS: Column<CveRecord>[] = [
  ["CVE", ({ cve_id }) => <FlawLink id={cve_id} />, "tight"],
  ["Severity", (record) => <Score {...record} />, "tight"],
  ["EPSS", ({ epss, pending_fields }) => pending_fields.includes("epss") ? "" : percent(epss), "number"],
  ["Signals", (record) => <Signals {...record} />, "tight"],
  ["Vendor", ({ vendor }) => vendor],
  ["Description", ({ description }) => <span class="clamp">{description}</span>],
];

export function CvesPage(): JSX.Element {
  const { query } = useRoute();
  const filter = Object.fromEntries(FILTERS.map((name) => [name, query[name]]));
  // The API wants a filter, and this one lets everything through.
  if (!Object.values(filter).some(Boolean)) filter.epss_min = "0";
  const outcome = useCall<List<CveRecord>>(withQuery("/cve", { ...filter, ...usePaging() }));
  return (
    <>
      <Title text="CVEs" />
      <Filters switches={SWITCHES} action="Search">
        <Field label="Words or an id" name="q" placeholder="log4j, palo alto" isWide />
        <Field label="Vendor" name="vendor" />
        <Field label="Weakness" name="cwe_id" placeholder="CWE-79" />
        <Choice label="Severity" name="severity" options={SEVERITY_OPTIONS} />
        <Field label="EPSS at least" name="epss_min" type="number" min="0" max="1" placeholder="0 to 1" />
        <Field label="Published after" name="published_since" type="date" />
      </Filters>
      <Paged
        label="CVEs"
        noun="CVE"
        columns={CVE_COLUMNS}
        outcome={outcome}
        empty="No CVE here passes these filters. Words and vendors must be given whole."
      />
    </>
  );
}
