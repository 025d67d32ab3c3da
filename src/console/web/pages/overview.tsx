import type { JSX } from "preact";
import type { FlawGroup, List, Overview, SiteEvent, SystemRow, UpgradeGroup } from "../../../model/mod.ts";
import { type Query, withQuery } from "../lib/api.ts";
import { type Outcome, useSite } from "../lib/calls.ts";
import { link, systemLink } from "../lib/route.ts";
import { useKnowsKev, useRole, useSession } from "../lib/session.ts";
import { ago, count, joined, plural } from "../lib/words.ts";
import { FLAW_GROUP, upgradeColumns } from "../parts/columns.tsx";
import { Counts } from "../parts/counts.tsx";
import { Download, Loaded, WithRole } from "../parts/outcome.tsx";
import { type Column, TopRows } from "../parts/table.tsx";
import { Empty, Section, Title } from "../parts/text.tsx";
import { Trend } from "../parts/trend.tsx";
import { type Digest, digestSentence, FlawChange, type FlawEvent } from "./events.tsx";
import { FirstSystem } from "./upload.tsx";

const TOP = 5;

function useTop<Row>(path: string, query: Query): Outcome<List<Row>> {
  return useSite(withQuery(path, { limit: TOP, ...query }));
}

export function OverviewPage(): JSX.Element {
  const { status } = useSession();
  const [mayRead, mayUpload] = [useRole("read"), useRole("upload")];
  const outcome = useSite<Overview>(mayRead ? "/overview" : undefined);
  const stale = status?.sources.filter(({ stale }) => stale).length ?? 0;
  return (
    <>
      <Title text="Overview">
        {status?.snapshot && (
          <a href={link("status")}>
            {joined(
              `Data built ${ago(status.snapshot.built_at)}`,
              stale > 0 && `${plural(stale, "source")} stale`,
              status.warnings.length > 0 && plural(status.warnings.length, "warning"),
            )}
          </a>
        )}
        {mayRead && <Download path="/report" name="redoubt-report.html">Download the report</Download>}
      </Title>
      <WithRole role="read" to="see the site's systems and findings">
        <Loaded outcome={outcome}>{(site) => site.systems > 0 ? <Site {...site} /> : <FirstSystem />}</Loaded>
      </WithRole>
      {!mayRead && mayUpload && <a class="button" href={link("upload")}>Upload</a>}
    </>
  );
}

function Site({ findings, systems, unchecked, undecided, trend }: Overview): JSX.Element {
  const upgrades = useTop<UpgradeGroup>("/findings", { group: "upgrade", sort: "findings" });
  return (
    <>
      <Counts
        findings={findings}
        rows={(filter) => link("findings", { view: "system", ...filter })}
        more={[
          [systems, "systems", undefined, link("systems")],
          [unchecked + undecided, "not judged", "warn", link("systems", { unchecked: true })],
        ]}
      />
      <div class="pair">
        <Section title="What the last snapshot changed" more={link("events")}>
          <LastChange />
        </Section>
        <Section title="Trend">
          <Trend trend={trend} />
        </Section>
      </div>
      {findings.malicious > 0 && <Urgent title="Malicious packages" filter={{ malicious: true }} />}
      <Urgent title="Known exploited" filter={{ cisa_kev: true }} />
      <Section title="Upgrades that clear most" more={link("findings", { view: "upgrade", sort: "findings" })}>
        <TopRows label="Upgrades" columns={upgradeColumns()} outcome={upgrades} empty="No upgrade is called for." />
      </Section>
      <div class="pair">
        <Systems
          title="Silent systems"
          filter={{ stale: true }}
          columns={[["Last report", ({ updated_at }) => ago(updated_at), "tight"]]}
          empty="Every system has reported lately."
        />
        <Systems
          title="What could not be checked"
          filter={{ unchecked: true }}
          tab="unchecked"
          columns={[
            ["Unchecked components", ({ unchecked }) => count(unchecked), "number"],
            ["Undecided flaws", ({ undecided }) => count(undecided), "number"],
          ]}
          empty="Every component was checked."
        />
      </div>
    </>
  );
}

function Urgent({ title, filter }: { title: string; filter: Query }): JSX.Element {
  const outcome = useTop<FlawGroup>("/findings", { ...filter, group: "flaw" });
  const empty = useKnowsKev() ? "No open finding is known to be exploited." : "Unknown: the snapshot has no KEV data.";
  return (
    <Section title={title} more={link("findings", filter)}>
      <TopRows label={title} columns={FLAW_GROUP} outcome={outcome} empty={empty} />
    </Section>
  );
}

function Systems(
  { title, filter, tab, columns, empty }: {
    title: string;
    filter: Query;
    tab?: string;
    columns: Column<SystemRow>[];
    empty: string;
  },
): JSX.Element {
  const outcome = useTop<SystemRow>("/systems", filter);
  const name: Column<SystemRow> = ["System", ({ name }) => <a href={systemLink(name, { tab })}>{name}</a>];
  const total = outcome.state === "ready" && outcome.value.total > TOP ? ` (${count(outcome.value.total)})` : "";
  return (
    <Section title={title + total} more={link("systems", filter)}>
      <TopRows label={title} columns={[name, ...columns]} outcome={outcome} empty={empty} />
    </Section>
  );
}

function LastChange(): JSX.Element {
  // A snapshot's events on flaws lie between its digest and the one before, the most urgent first.
  const digests = useTop<Digest>("/events", { type: "snapshot.digest", order: "newest", limit: 2 });
  return (
    <Loaded outcome={digests}>
      {({ data: [digest, former] }) =>
        !digest ? <Empty>No new snapshot has come since the first system was added.</Empty> : (
          <div class="card">
            <p>
              <b>{digestSentence(digest)}</b> <span class="faint">Judged {ago(digest.at)}.</span>
            </p>
            {(["flaw.new", "flaw.worse", "flaw.fixable"] as const).map((type) => (
              <FlawChanges key={type} type={type} after={former?.sequence} />
            ))}
          </div>
        )}
    </Loaded>
  );
}

function FlawChanges({ type, after }: { type: SiteEvent["type"]; after?: number }): JSX.Element {
  return (
    <Loaded outcome={useTop<FlawEvent>("/events", { type, after })}>
      {({ data, total }) => (
        <>
          {data.map((event) => (
            <p key={event.sequence}>
              <FlawChange {...event} />
            </p>
          ))}
          {total > data.length && (
            <p>
              <a href={link("events", { type, after })}>{count(total - TOP)} more</a>
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}
