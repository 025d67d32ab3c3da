import type { JSX } from "preact";
import { withQuery } from "../lib/api.ts";
import { relink, useRoute } from "../lib/route.ts";
import { FindingList, FlawList, UpgradeList } from "../parts/finding_list.tsx";
import { Choice, Field, Filters, SEVERITY_OPTIONS, Tabs } from "../parts/forms.tsx";
import { Download, WithRole } from "../parts/outcome.tsx";
import { Title } from "../parts/text.tsx";

const VIEWS = { flaw: "By flaw", upgrade: "By upgrade", system: "By system" };
const SWITCHES = { cisa_kev: "Known exploited", malicious: "Malicious", has_fix: "Has a fix" };
const FILTERS = ["system", "tag", "id", "package", "severity", "since", "state", "sort", ...Object.keys(SWITCHES)];
const STATES = { "": "open", triaged: "triaged", closed: "closed", all: "all" };
const ORDERS = {
  flaw: { "": "urgency", cvss: "CVSS", epss: "EPSS", findings: "most findings", id: "id" },
  upgrade: { "": "urgency", findings: "most findings" },
  system: { "": "urgency", cvss: "CVSS", epss: "EPSS", id: "id" },
};

export function FindingsPage(): JSX.Element {
  return (
    <>
      <Title text="Findings" />
      <WithRole role="read" to="see the site's findings">
        <Findings />
      </WithRole>
    </>
  );
}

/** The filters and their list: of the site in each view, or of one system. */
export function Findings({ system }: { system?: string }): JSX.Element {
  const route = useRoute(), { query } = route;
  const view = system || query.view === "system" ? "system" : query.view === "upgrade" ? "upgrade" : "flaw";
  const filter = { ...Object.fromEntries(FILTERS.map((name) => [name, query[name]])), ...system && { system } };
  const csv = withQuery("/findings", { ...filter, group: view === "system" ? undefined : view, format: "csv" });
  const file = `${system ?? "redoubt"}-${view === "system" ? "finding" : view}s.csv`;
  const tabs = Object.entries(VIEWS).map(([view, label]) => [view, label, relink(route, { view, sort: undefined })]);
  return (
    <>
      {!system && <Tabs label="View" tabs={tabs} current={view} />}
      <Filters switches={SWITCHES} extra={<Download path={csv} name={file}>Export CSV</Download>}>
        {!system && <Field label="System" name="system" />}
        {!system && <Field label="Tag" name="tag" />}
        <Field label="Flaw id" name="id" />
        <Field label="Package" name="package" />
        <Choice label="Severity" name="severity" options={SEVERITY_OPTIONS} />
        <Choice label="State" name="state" options={STATES} />
        <Field label="First seen after" name="since" type="date" />
        <Choice label="Sort by" name="sort" options={ORDERS[view]} />
      </Filters>
      {view === "flaw" && <FlawList filter={filter} />}
      {view === "upgrade" && <UpgradeList filter={filter} />}
      {view === "system" && <FindingList filter={filter} within={system ? "system" : undefined} />}
    </>
  );
}
