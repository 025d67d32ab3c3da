import type { JSX } from "preact";
import type { DecisionRow, List } from "../../../model/mod.ts";
import { withQuery } from "../lib/api.ts";
import { useSite } from "../lib/calls.ts";
import { link, useRoute } from "../lib/route.ts";
import { useRole } from "../lib/session.ts";
import { day, joined, plural, spoken } from "../lib/words.ts";
import { Undo } from "../parts/decide.tsx";
import { Choice, Field, Filters } from "../parts/forms.tsx";
import { Download, WithRole } from "../parts/outcome.tsx";
import { type Column, Paged, usePaging } from "../parts/table.tsx";
import { FlawLink, Noted, SystemLinks, TagLinks, Title } from "../parts/text.tsx";

const VEX_FORMATS = { openvex: "OpenVEX", cyclonedx: "CycloneDX VEX" };

const COLUMNS: Column<DecisionRow>[] = [
  [
    "Flaw",
    (row) => (
      <Noted note={joined(row.package, row.version ?? "every version")}>
        <FlawLink id={row.id} />
      </Noted>
    ),
  ],
  ["Scope", ({ system, tag }) => (
    <>
      {system && <SystemLinks names={[system]} />} {tag && <TagLinks tags={[tag]} />}
      {!system && !tag && "whole site"}
    </>
  )],
  ["Decision", (row) => <Noted note={spoken(row.justification ?? "")}>{spoken(row.status)}</Noted>],
  [
    "Reason",
    (row) => (
      <Noted
        note={joined(
          row.vex && `VEX${row.vex.author ? ` by ${row.vex.author}` : ""}`,
          row.created_by,
          day(row.created_at),
        )}
      >
        {row.reason}
      </Noted>
    ),
  ],
  ["Now", (row) => <Standing {...row} />, "tight"],
];

function Standing(row: DecisionRow): JSX.Element {
  const { ended_at, ended_by, ended_because = "", expires, findings, id, system, tag } = row;
  const mayUndo = useRole("triage");
  if (ended_at) return <Noted note={joined(ended_by, day(ended_at))}>ended: {spoken(ended_because)}</Noted>;
  return (
    <>
      <Noted note={expires ? `until ${day(expires)}` : "no expiry"}>
        <a href={link("findings", { view: "system", state: "all", id, system, tag })}>
          covers {plural(findings, "finding")}
        </a>
      </Noted>
      {mayUndo && <Undo key={row.decision_id} decisions={[row]} />}
    </>
  );
}

export function DecisionsPage(): JSX.Element {
  const { system } = useRoute().query;
  return (
    <>
      <Title text="Decisions">
        {useRole("read") &&
          Object.entries(VEX_FORMATS).map(([format, label]) => (
            <Download
              key={format}
              path={withQuery("/vex", { format, system })}
              name={`${system ?? "redoubt"}.${format}.json`}
            >
              Export {label}
            </Download>
          ))}
        {useRole("triage") && <a class="button" href={link("vex", { system })}>Import VEX</a>}
      </Title>
      <WithRole role="read" to="see the site's decisions">
        <Decisions />
      </WithRole>
    </>
  );
}

function Decisions(): JSX.Element {
  const { state, id, system } = useRoute().query;
  const outcome = useSite<List<DecisionRow>>(withQuery("/decisions", { state, id, system, ...usePaging() }));
  const empty = (
    <>
      No decision passes these filters. To make one, select <a href={link("findings", { view: "system" })}>findings</a>.
    </>
  );
  return (
    <>
      <Filters>
        <Field label="Flaw id" name="id" isWide />
        <Field label="System" name="system" />
        <Choice label="Show" name="state" options={{ "": "in force", ended: "ended", all: "whole history" }} />
      </Filters>
      <Paged label="Decisions" noun="decision" columns={COLUMNS} outcome={outcome} empty={empty} />
      <WithRole role="triage" to="undo decisions or import VEX" />
    </>
  );
}
