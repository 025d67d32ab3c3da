import type { JSX } from "preact";
import type { EndOfLifeRow, ScanResponse } from "../../../model/mod.ts";
import { save } from "../lib/api.ts";
import { relink, useRoute } from "../lib/route.ts";
import { adviceOf, findingsOf, idOf, isExploited, planCsv, planOf, type ScanRow, type Step } from "../lib/scans.ts";
import { count, plural } from "../lib/words.ts";
import { COMPONENT, FIX, FLAW, NOT_JUDGED, SEVERITY, WHY } from "../parts/columns.tsx";
import { type Column, PagedRows } from "../parts/table.tsx";
import { FlawLinks, Noted, Notice, type Tile, Tiles, type Tone, Warnings } from "../parts/text.tsx";

const FINDINGS: Column<ScanRow>[] = [FLAW, COMPONENT, SEVERITY, FIX, WHY];

const PLAN: Column<Step>[] = [
  COMPONENT,
  ["What to do", (step) => {
    const left = step.leaves?.length ?? step.unfixed;
    return <Noted note={step.upgrade_to && left > 0 && `leaves ${plural(left, "flaw")}`}>{adviceOf(step)}</Noted>;
  }],
  ["Findings", ({ findings }) => count(findings.length), "number"],
  ["Most urgent", ({ findings }) => <FlawLinks ids={findings.slice(0, 3).map(idOf)} />],
];

const ENDED: Column<EndOfLifeRow>[] = [
  COMPONENT,
  ["Release", ({ product, cycle }) => `${product} ${cycle}`],
  ["Support ended", ({ date }) => date ?? "on an unknown day"],
];

/** A tile, and the rows that it leads to. */
interface View {
  label: string;
  tone?: Tone;
  total: number;
  table: JSX.Element;
}

function view<Row>(label: string, tone: Tone | undefined, columns: Column<Row>[], rows: Row[]): View {
  const table = (
    <PagedRows
      key={label}
      label={label}
      noun="row"
      columns={columns}
      rows={rows}
      empty="There are none."
    />
  );
  return { label, tone, total: rows.length, table };
}

export function ScanResults(
  { name, result, knowsKev }: { name: string; result: ScanResponse; knowsKev: boolean },
): JSX.Element {
  const route = useRoute();
  const { checked, unchecked, undecided = [], end_of_life = [], warnings } = result;
  const findings = findingsOf(result);
  const views = new Map(Object.entries({
    exploited: view("known exploited", "bad", FINDINGS, findings.filter(isExploited)),
    malicious: view("malicious", "bad", FINDINGS, findings.filter(({ malicious }) => malicious)),
    findings: view("findings", "bad", FINDINGS, findings),
    plan: view("to upgrade", undefined, PLAN, planOf(result)),
    unchecked: view("unchecked", "warn", NOT_JUDGED, unchecked),
    undecided: view("undecided", "warn", NOT_JUDGED, undecided),
    ...result.end_of_life && { ended: view("out of support", "warn", ENDED, end_of_life.filter(({ ended }) => ended)) },
  }));
  const first = ["findings", "undecided", "unchecked"].find((show) => views.get(show)!.total > 0);
  const shown = views.get(route.query.show ?? "") ?? views.get(first ?? "");
  const tiles = [...views].map(([show, { total, label, tone }]): Tile => [
    show === "exploited" && !knowsKev ? "unknown" : total,
    label,
    tone,
    relink(route, { show }),
  ]);
  const download = (ending: string, text: string): void => save(`${name}.${ending}`, new Blob([text]));
  return (
    <>
      <div class="title">
        <h2>{name}: {plural(checked, "component")} checked</h2>
        <button type="button" class="quiet" onClick={() => download("plan.csv", planCsv(result, knowsKev))}>
          Export the plan
        </button>
        <button type="button" class="quiet" onClick={() => download("scan.json", JSON.stringify(result, null, 2))}>
          Export JSON
        </button>
      </div>
      <Tiles tiles={tiles} />
      {findings.length === 0 && (
        <Notice tone={checked > 0 && !first ? "good" : "warn"}>
          No findings in the {plural(checked, "component")} checked.
          {unchecked.length > 0 && " The unchecked ones are not known to be clean."}
          {undecided.length > 0 && " The undecided flaws could not be judged, and may apply."}
        </Notice>
      )}
      <Warnings warnings={warnings} />
      {shown && <h3 class="capital">{shown.label}</h3>}
      {shown?.table}
    </>
  );
}
