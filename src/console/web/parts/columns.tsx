/** The columns that the tables of a scan and of the site share. */
import type { FlawGroup, RowIdentity, UncheckedRow, UndecidedRow, UpgradeGroup } from "../../../model/mod.ts";
import type { Query } from "../lib/api.ts";
import { flawLink, link } from "../lib/route.ts";
import { idOf, type ScanRow } from "../lib/scans.ts";
import { count, joined, percent, plural } from "../lib/words.ts";
import type { Column } from "./table.tsx";
import { FlawLink, FlawLinks, Noted, Score, Signals, SystemLinks, Tag } from "./text.tsx";

function firstOf(places: string[] = []): string {
  return places.slice(0, 2).join(", ") + (places.length > 2 ? ` and ${count(places.length - 2)} more` : "");
}

export const COMPONENT: Column<RowIdentity> = [
  "Component",
  (row) => <Noted note={joined(row.version, row.package, firstOf(row.hosts), firstOf(row.locations))}>{row.slug}
  </Noted>,
];

export const FLAW: Column<ScanRow> = ["Flaw", (row) => (
  <>
    <FlawLink id={idOf(row)} />
    <div>
      <Signals {...row} />
    </div>
    {"summary" in row && <small class="clamp">{row.summary}</small>}
  </>
)];

export const SEVERITY: Column<ScanRow> = ["Severity", (row) => {
  const rating = "advisory_rating" in row && row.advisory_rating;
  const epss = "epss" in row && row.epss > 0 && `EPSS ${percent(row.epss)}`;
  return (
    <>
      <Score {...rating || row} />
      {[rating && "the advisory's rating", epss].map((note) => note && <small key={note}>{note}</small>)}
    </>
  );
}, "tight"];

export const FIX: Column<ScanRow> = [
  "Fixed in",
  (row) => (
    <Noted note={joined(row.kb, row.fix_state, row.distro_rating, row.notice, row.remediation)}>
      {row.malicious ? "Remove it" : row.patched_in || <span class="faint">no fix named</span>}
    </Noted>
  ),
];

export const WHY: Column<ScanRow> = [
  "Matched by",
  ({ matched_by: { source, name, range, note, guesses = [] } }) => (
    <Noted note={joined(source, name, note, ...guesses.map((guess) => `a guess: ${guess}`))}>{range}</Noted>
  ),
];

export const NOT_JUDGED: Column<UncheckedRow | UndecidedRow>[] = [COMPONENT, [
  "Why it is not known to be clean",
  (row) =>
    "message" in row ? row.message : (
      <>
        <Signals {...row} /> These flaws give no versions to compare: <FlawLinks ids={row.ids} />
      </>
    ),
]];

export const FLAW_GROUP: Column<FlawGroup>[] = [
  ["Flaw", (flaw) => (
    <Noted note={flaw.summary}>
      <FlawLink id={flaw.id} />
    </Noted>
  )],
  ["Severity", (flaw) => <Score {...flaw} />, "tight"],
  ["Signals", (flaw) => <Signals {...flaw} />, "tight"],
  ["EPSS", ({ epss }) => epss > 0 && percent(epss), "number"],
  ["In", ({ packages, has_fix }) => <Noted note={!has_fix && "no fix named"}>{packages.join(", ")}</Noted>],
  ["Systems", (flaw) => <SystemLinks names={flaw.system_names} total={flaw.systems} more={flawLink(flaw.id)} />],
];

/** `filter` is what the list was narrowed by, which its links keep. */
export function upgradeColumns(filter: Query = {}): Column<UpgradeGroup>[] {
  const rows = ({ slug }: UpgradeGroup): string => link("findings", { ...filter, view: "system", package: slug });
  return [
    ["Upgrade", ({ slug, version }) => <Noted note={version}>{slug}</Noted>],
    ["To", ({ upgrade_to }) => upgrade_to],
    ["Clears", (step) => <a href={rows(step)}>{plural(step.clears, "finding")}</a>, "tight"],
    [
      "Worst",
      (step) => [<Score key="" {...step} />, step.cisa_kev > 0 && <Tag key="KEV" tone="bad">KEV</Tag>],
      "tight",
    ],
    ["Systems", (step) => <SystemLinks names={step.system_names} total={step.systems} more={rows(step)} />],
  ];
}
