import type { JSX } from "preact";
import type { ImportEvent, Status } from "../../model/mod.ts";
import type { Outcome } from "./api.ts";
import {
  type Column,
  count,
  Facts,
  Figures,
  Loaded,
  moment,
  Notice,
  plural,
  Table,
  Tag,
  Title,
  type Tone,
} from "./parts.tsx";

const SOURCES: Column<Status["sources"][number]>[] = [
  ["Source", ({ title, credit, licence }) => (
    <>
      {title}
      <small>{[credit, licence].filter(Boolean).join(" · ")}</small>
    </>
  )],
  ["Records", ({ records }) => count(records), "number"],
  ["Date", ({ date }) => date.slice(0, 10) || "undated", "tight"],
  ["Age", ({ age_days }) => age_days === null ? "" : plural(Math.floor(age_days), "day"), "number"],
  ["Freshness", ({ stale, age_days, max_age_days }) => {
    if (age_days === null && !stale) return <Tag>age unknown</Tag>;
    if (max_age_days === null) return <Tag>no limit</Tag>;
    return stale ? <Tag tone="warn">stale: over {plural(max_age_days, "day")}</Tag> : <Tag tone="good">fresh</Tag>;
  }, "tight"],
];

const OUTCOME_TONES: Record<ImportEvent["outcome"], Tone> = {
  imported: "good",
  unchanged: "plain",
  refused: "bad",
  rolled_back: "warn",
  fell_back: "bad",
};

const IMPORTS: Column<ImportEvent>[] = [
  ["When", ({ at }) => moment(at), "tight"],
  ["Outcome", ({ outcome }) => <Tag tone={OUTCOME_TONES[outcome]}>{outcome.replace("_", " ")}</Tag>, "tight"],
  ["Sequence", ({ sequence }) => sequence, "number"],
  ["Via", ({ via }) => via, "tight"],
  ["Detail", ({ message }) => message],
];

export function StatusPage({ status }: { status: Outcome<Status> }): JSX.Element {
  return (
    <>
      <Title>Status</Title>
      <Loaded outcome={status}>
        {(value) => (
          <>
            {value.warnings.map((warning) => <Notice key={warning} tone="warn">{warning}</Notice>)}
            <Snapshot {...value} />
            <h2>Import history</h2>
            {value.imports.length > 0
              ? <Table label="Import history" columns={IMPORTS} rows={value.imports} />
              : <p class="empty">Nothing has been imported yet.</p>}
          </>
        )}
      </Loaded>
    </>
  );
}

function Snapshot({ snapshot, counts, sources }: Status): JSX.Element {
  if (!snapshot) {
    return (
      <p class="empty">
        No snapshot is live, so nothing can be looked up. Bring one to this machine and run{" "}
        <code>redoubt snapshot import</code>.
      </p>
    );
  }
  const staleSources = sources.filter(({ stale }) => stale).length;
  return (
    <>
      <Figures
        figures={[
          [counts.cves, "CVEs"],
          [counts.ips, "addresses and ranges"],
          [counts.withheld_ips, "withheld from feeds"],
          [staleSources, `of ${plural(sources.length, "source")} stale`, "warn"],
        ]}
      />
      <Facts
        facts={{
          "Snapshot": <code>{snapshot.id}</code>,
          "Built": moment(snapshot.built_at),
          "Served since": moment(snapshot.as_of),
          "Expires": moment(snapshot.expires_at),
          "Signed by": (
            <>
              <code>{snapshot.signed_by}</code>{" "}
              {snapshot.signer_trusted ? <Tag tone="good">trusted</Tag> : <Tag tone="bad">no longer trusted</Tag>}
            </>
          ),
        }}
      />
      <h2>Sources</h2>
      <Table label="Sources" columns={SOURCES} rows={sources.toSorted((a, b) => Number(b.stale) - Number(a.stale))} />
    </>
  );
}
