import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { AdvisoryRow, CveRow, ScanResponse, UncheckedRow, UndecidedRow } from "../../model/mod.ts";
import { type Outcome, useCall } from "./api.ts";
import { type Column, Figures, Loaded, Notice, percent, plural, Score, Signals, Table, Tag, Title } from "./parts.tsx";
import { cveLink } from "./route.ts";

type Row = CveRow | AdvisoryRow;

const COMPONENT: Column<Row | UncheckedRow | UndecidedRow> = ["Component", ({ slug, version }) => (
  <>
    {slug}
    <small>{version}</small>
  </>
)];
const SEVERITY: Column<Row> = ["Severity", (row) => {
  const rating = "advisory_rating" in row && row.advisory_rating;
  return (
    <>
      <Score {...rating || row} />
      {rating && <small>the advisory's rating</small>}
    </>
  );
}, "tight"];
const FIX: Column<Row> = ["Fixed in", ({ patched_in }) => patched_in || <span class="faint">no fix named</span>];
const WHY: Column<Row> = ["Matched by", ({ matched_by: { source, range, guesses = [] } }) => (
  <>
    {range}
    <small>{[source, ...guesses].join(" · ")}</small>
  </>
)];

const FINDINGS: Column<CveRow>[] = [
  ["CVE", ({ cve_id }) => <a href={cveLink(cve_id)}>{cve_id}</a>, "tight"],
  COMPONENT,
  SEVERITY,
  ["EPSS", ({ epss }) => epss > 0 ? percent(epss) : "", "number"],
  ["Signals", (row) => <Signals {...row} />, "tight"],
  FIX,
  WHY,
];

const ADVISORIES: Column<AdvisoryRow>[] = [
  ["Advisory", ({ advisory_id, summary }) => (
    <>
      {advisory_id}
      <small>{summary}</small>
    </>
  )],
  COMPONENT,
  SEVERITY,
  FIX,
  WHY,
];

const UNCHECKED: Column<UncheckedRow>[] = [COMPONENT, ["Why", ({ message }) => message]];

const UNDECIDED: Column<UndecidedRow>[] = [
  COMPONENT,
  ["Signals", ({ cisa_kev }) => cisa_kev && <Tag tone="bad">KEV</Tag>, "tight"],
  [
    "Flaws with no versions to compare",
    ({ ids }) => ids.map((id) => [id.startsWith("CVE-") ? <a key={id} href={cveLink(id)}>{id}</a> : id, " "]),
  ],
];

interface Upload {
  name: string;
  content: Blob;
}

/** The upload and its results. They outlive the page, so that following a link and coming back keeps them. */
export function useScan(): Parameters<typeof ScanPage>[0] {
  const [upload, setUpload] = useState<Upload>();
  const outcome = useCall<ScanResponse>(upload && "/scan/sbom", upload?.content);
  return {
    name: upload?.name,
    outcome,
    take: async (file) => setUpload({ name: file.name, content: await unzipped(file) }),
  };
}

/** A file that is no whole gzip goes as it is, and the API says what is wrong with it. */
async function unzipped(file: File): Promise<Blob> {
  if (!file.name.endsWith(".gz")) return file;
  return await new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).blob().catch(() => file);
}

export function ScanPage(
  { name, outcome, take }: { name?: string; outcome: Outcome<ScanResponse>; take(file: File): Promise<void> },
): JSX.Element {
  const [isOver, setOver] = useState(false);
  const drag = (over: boolean) => (event: DragEvent): void => {
    event.preventDefault();
    setOver(over);
    const file = event.type === "drop" && event.dataTransfer?.files[0];
    if (file) take(file);
  };
  const choose = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    if (currentTarget.files?.[0]) take(currentTarget.files[0]);
    // Otherwise choosing the same file again, after editing it, would do nothing.
    currentTarget.value = "";
  };
  return (
    <>
      <Title>Scan</Title>
      <label
        class={isOver ? "drop over" : "drop"}
        onDragOver={drag(true)}
        onDragLeave={drag(false)}
        onDrop={drag(false)}
      >
        <input type="file" accept=".json,.gz" onChange={choose} />
        <b>Drop an SBOM here, or choose a file</b>
        <small>CycloneDX or SPDX, as JSON. It goes only to this appliance, which does not keep it.</small>
      </label>
      {name && <h2>{name}</h2>}
      <Loaded outcome={outcome} idle="Nothing has been scanned yet.">{(result) => <Results {...result} />}</Loaded>
    </>
  );
}

function Results({ results, advisories, unchecked, undecided = [], checked, warnings }: ScanResponse): JSX.Element {
  const isClear = results.length + advisories.length === 0;
  return (
    <>
      {warnings.map((warning) => <Notice key={warning} tone="warn">{warning}</Notice>)}
      <Figures
        figures={[
          [results.length + advisories.length, "findings", "bad"],
          [results.filter(({ cisa_kev }) => cisa_kev).length, "known exploited", "bad"],
          [checked, "components checked"],
          [unchecked.length, "unchecked", "warn"],
          [undecided.length, "with undecided flaws", "warn"],
        ]}
      />
      {isClear && (
        <Notice tone={checked > 0 && unchecked.length + undecided.length === 0 ? "good" : "warn"}>
          No findings in the {plural(checked, "component")} checked.
          {unchecked.length > 0 && " The unchecked ones below are not known to be clean."}
          {undecided.length > 0 && " The undecided flaws below could not be judged, and may apply."}
        </Notice>
      )}
      <Section title="Findings" columns={FINDINGS} rows={results} />
      <Section title="Advisories with no CVE id" columns={ADVISORIES} rows={advisories} />
      <Section title="Undecided" columns={UNDECIDED} rows={undecided} />
      <Section title="Unchecked" columns={UNCHECKED} rows={unchecked} />
    </>
  );
}

function Section<T>({ title, columns, rows }: { title: string; columns: Column<T>[]; rows: T[] }): JSX.Element | null {
  return rows.length === 0 ? null : (
    <>
      <h3>{title}</h3>
      <Table label={title} columns={columns} rows={rows} />
    </>
  );
}
