import type { JSX } from "preact";
import type { ImportEvent, Status } from "../../../model/mod.ts";
import { useSession } from "../lib/session.ts";
import { count, moment, plural } from "../lib/words.ts";
import { type Column, Table } from "../parts/table.tsx";
import { Empty, Facts, Notice, Tag, Tiles, Title, type Tone } from "../parts/text.tsx";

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

const SPACES: Column<NonNullable<Status["coverage"]>["dates"][number]>[] = [
  ["Ecosystem or release", ({ space }) => space.replace(":", " ")],
  ["Source", ({ source }) => source],
  ["Date", ({ date }) => date.slice(0, 10), "tight"],
  ["Age", ({ age_days }) => plural(Math.floor(age_days), "day"), "number"],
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

export function StatusPage(): JSX.Element {
  const { status } = useSession();
  return (
    <>
      <Title text="Status" />
      {!status ? <Notice tone="plain">The sandbox key may not see the appliance's status.</Notice> : (
        <>
          {status.warnings.map((warning) => <Notice key={warning} tone="warn">{warning}</Notice>)}
          <Snapshot {...status} />
          <h2>Import history</h2>
          {status.imports.length > 0
            ? <Table label="Import history" columns={IMPORTS} rows={status.imports} />
            : <Empty>Nothing has been imported yet.</Empty>}
        </>
      )}
    </>
  );
}

function Snapshot({ snapshot, counts, sources, coverage, lacks, systems }: Status): JSX.Element {
  if (!snapshot) {
    return (
      <Empty>
        No snapshot is live, so nothing can be looked up. Bring one to this machine and run{" "}
        <code>redoubt snapshot import</code>.
      </Empty>
    );
  }
  const staleSources = sources.filter(({ stale }) => stale).length;
  return (
    <>
      <Tiles
        tiles={[
          [counts.cves, "CVEs"],
          [counts.ips, "addresses and ranges"],
          [counts.withheld_ips, "withheld from feeds"],
          [staleSources, `of ${plural(sources.length, "source")} stale`, "warn"],
        ]}
      />
      <Facts
        facts={{
          "Snapshot": <code>{snapshot.id}</code>,
          ...lacks && { "Lacks": `${lacks.join(" and ").toUpperCase()} data` },
          ...systems?.judged_with && { "Systems judged with": <code>{systems.judged_with}</code> },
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
      {coverage && coverage.dates.length > 0 && (
        <details>
          <summary>The newest advisory on each ecosystem and release</summary>
          <Table label="Newest advisories" columns={SPACES} rows={coverage.dates} />
        </details>
      )}
    </>
  );
}
