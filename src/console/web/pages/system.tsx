import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Overview, SystemDetail } from "../../../model/mod.ts";
import { withQuery } from "../lib/api.ts";
import { useAction, useSite } from "../lib/calls.ts";
import { link, systemLink, useRoute } from "../lib/route.ts";
import { useClient, useRole } from "../lib/session.ts";
import { ago, count, joined, moment, plural } from "../lib/words.ts";
import { NOT_JUDGED } from "../parts/columns.tsx";
import { Counts } from "../parts/counts.tsx";
import { UpgradeList } from "../parts/finding_list.tsx";
import { Dialog, Tabs } from "../parts/forms.tsx";
import { Download, Loaded, WithRole } from "../parts/outcome.tsx";
import { type Column, PagedRows, Table } from "../parts/table.tsx";
import { Noted, Notice, Section, TagLinks, Title, Warnings } from "../parts/text.tsx";
import { Trend } from "../parts/trend.tsx";
import { ComponentList } from "./components.tsx";
import { EventList } from "./events.tsx";
import { Findings } from "./findings.tsx";

const TABS: Record<string, [label: string, view: (system: SystemDetail) => JSX.Element]> = {
  findings: ["Findings", ({ name }) => <Findings system={name} />],
  upgrades: ["Upgrades", ({ name }) => <UpgradeList filter={{ system: name }} />],
  components: ["Components", ({ name }) => <ComponentList system={name} />],
  unchecked: ["Not judged", NotJudged],
  history: ["History", History],
  inventories: ["Inventories", Parts],
};

const systemPath = (name: string): string => `/systems/${encodeURIComponent(name)}`;

export function SystemPage(): JSX.Element {
  const { item: name } = useRoute();
  const mayRead = useRole("read");
  const outcome = useSite<SystemDetail>(mayRead ? systemPath(name) : undefined);
  return (
    <>
      <Title text={name}>
        {outcome.state === "ready" && (
          <Download path={withQuery("/report", { system: name })} name={`${name}.html`}>Download the report</Download>
        )}
      </Title>
      <WithRole role="read" to="see the site's systems">
        <Loaded outcome={outcome}>{(system) => <System {...system} />}</Loaded>
      </WithRole>
    </>
  );
}

function System(system: SystemDetail): JSX.Element {
  const { name, tags, updated_at, stale, components, unchecked, undecided, warnings } = system;
  const { tab: wanted = "" } = useRoute().query;
  const tab = Object.hasOwn(TABS, wanted) ? wanted : "findings";
  const View = TABS[tab]![1];
  return (
    <>
      <p class="faint">
        <TagLinks tags={tags} /> Last report {ago(updated_at)}.
      </p>
      {stale && <Notice tone="warn">This system is silent. What it runs now may differ from what is shown.</Notice>}
      <Counts
        findings={system.findings}
        rows={(filter) => systemLink(name, filter)}
        more={[
          [components, "components", undefined, systemLink(name, { tab: "components" })],
          [unchecked + undecided, "not judged", "warn", systemLink(name, { tab: "unchecked" })],
        ]}
      />
      <Warnings warnings={warnings} />
      <Tabs
        label="System"
        current={tab}
        tabs={Object.entries(TABS).map(([tab, [label]]) => [tab, label, systemLink(name, { tab })])}
      />
      <View {...system} />
    </>
  );
}

function NotJudged({ unchecked_components, undecided_flaws }: SystemDetail): JSX.Element {
  const rows = [...undecided_flaws, ...unchecked_components];
  return (
    <PagedRows
      label="Not judged"
      noun="component"
      columns={NOT_JUDGED}
      rows={rows}
      empty="Every component was checked."
    />
  );
}

function History({ name }: SystemDetail): JSX.Element {
  return (
    <>
      <Loaded outcome={useSite<Overview>(withQuery("/overview", { system: name }))}>
        {({ trend }) => <Trend trend={trend} />}
      </Loaded>
      <p class="actions">
        <a href={systemLink(name, { state: "closed" })}>Closed findings</a>
        <a href={link("decisions", { system: name, state: "all" })}>Decisions that reach it</a>
      </p>
      <Section title="Events">
        <EventList filter={{ system: name }} />
      </Section>
    </>
  );
}

function Parts(system: SystemDetail): JSX.Element {
  const { name, parts } = system;
  const [mayUpload, mayRemove] = [useRole("upload"), useRole("admin")];
  const [removing, setRemoving] = useState<{ part?: string }>();
  const columns: Column<SystemDetail["parts"][number]>[] = [
    ["Part", (part) => <Noted note={joined(part.os, part.subject?.name, part.subject?.version)}>{part.name}</Noted>],
    ["Components", ({ components }) => count(components), "number"],
    ["Uploaded", ({ updated_at }) => moment(updated_at), "tight"],
    ["Actions", ({ name: part }) => (
      <div class="actions">
        <Download path={withQuery(`${systemPath(name)}/sbom`, { part })} name={`${name}-${part}.cdx.json`}>
          SBOM
        </Download>
        {mayUpload && <a href={link("upload", { system: name, part })}>Replace</a>}
        {mayRemove && parts.length > 1 && (
          <button type="button" class="quiet" onClick={() => setRemoving({ part })}>Remove…</button>
        )}
      </div>
    )],
  ];
  return (
    <>
      <Table label="Inventories" columns={columns} rows={parts} />
      <WithRole role="admin" to="change or remove this system">
        <p class="actions">
          <a href={link("upload", { system: name })}>Add an inventory</a>
          <button type="button" class="quiet" onClick={() => setRemoving({})}>Remove this system…</button>
        </p>
      </WithRole>
      {removing && <Remove system={system} {...removing} onClose={() => setRemoving(undefined)} />}
    </>
  );
}

function Remove({ system, part, onClose }: { system: SystemDetail; part?: string; onClose(): void }): JSX.Element {
  const { send, changed } = useClient();
  const [outcome, run] = useAction();
  const remove = async (): Promise<void> => {
    await send(withQuery(systemPath(system.name), { part }), { method: "DELETE" });
    if (!part) return location.replace(link("systems"));
    changed();
    onClose();
  };
  return (
    <Dialog
      title={`Remove ${part ?? system.name}?`}
      action="Remove"
      onSubmit={() => run(remove)}
      onClose={onClose}
    >
      <p>
        {part
          ? "The findings that only this inventory has are closed."
          : `Its ${plural(system.findings.open, "open finding")} and its history go with it. This cannot be undone.`}
      </p>
      <Loaded outcome={outcome} waiting="Removing…" />
    </Dialog>
  );
}
