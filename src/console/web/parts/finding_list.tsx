/** The site's findings in any of three views, and triage of those that are listed one by one. */
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { FindingRow, FlawGroup, List, UpgradeGroup } from "../../../model/mod.ts";
import { type Query, withQuery } from "../lib/api.ts";
import { type Outcome, useSite, valueOf } from "../lib/calls.ts";
import { link, systemLink } from "../lib/route.ts";
import { idOf } from "../lib/scans.ts";
import { useRole } from "../lib/session.ts";
import { day, joined, plural, spoken } from "../lib/words.ts";
import { COMPONENT, FIX, FLAW, FLAW_GROUP, SEVERITY, upgradeColumns, WHY } from "./columns.tsx";
import { Decide, Decided, type Made } from "./decide.tsx";
import { WithRole } from "./outcome.tsx";
import { type Column, Paged, usePaging } from "./table.tsx";
import { Noted, Tag } from "./text.tsx";

const NO_FINDING = "No finding passes these filters. What could not be checked is not listed here.";

const SYSTEM: Column<FindingRow> = ["System", ({ system }) => <a href={systemLink(system)}>{system}</a>];

const STATE: Column<FindingRow> = ["State", (row) => {
  const { state, decision, closed_because, closed_at, unverified, first_seen } = row;
  const since = closed_at ? joined(spoken(closed_because ?? ""), day(closed_at)) : `seen since ${day(first_seen)}`;
  return (
    <Noted note={joined(decision?.reason, since)}>
      {decision && state !== "closed"
        ? <a href={link("decisions", { id: decision.id })}>{spoken(decision.status)}</a>
        : state}
      {unverified && [" ", <Tag key="" tone="warn">unverified</Tag>]}
    </Noted>
  );
}];

function useFindings<Row>(filter: Query): Outcome<List<Row>> {
  return useSite(withQuery("/findings", { ...filter, ...usePaging() }));
}

export function FlawList({ filter }: { filter: Query }): JSX.Element {
  const outcome = useFindings<FlawGroup>({ ...filter, group: "flaw" });
  return <Paged label="Flaws" noun="flaw" columns={FLAW_GROUP} outcome={outcome} empty={NO_FINDING} />;
}

export function UpgradeList({ filter }: { filter: Query }): JSX.Element {
  const outcome = useFindings<UpgradeGroup>({ ...filter, group: "upgrade" });
  const empty = "No upgrade is known for these findings.";
  return <Paged label="Upgrades" noun="upgrade" columns={upgradeColumns(filter)} outcome={outcome} empty={empty} />;
}

const keyOf = (row: FindingRow): string => JSON.stringify([row.system, idOf(row), row.slug, row.version, row.package]);

/** `within` names the column that the page's own subject makes needless. */
export function FindingList(
  { filter, within, empty = NO_FINDING }: { filter: Query; within?: "system" | "flaw"; empty?: ComponentChildren },
): JSX.Element {
  const outcome = useFindings<FindingRow>(filter);
  const mayDecide = useRole("triage");
  const [ticked, setTicked] = useState<string[]>([]);
  const [deciding, setDeciding] = useState<FindingRow[]>();
  const [made, setMade] = useState<Made>();
  useEffect(() => setTicked([]), [JSON.stringify([filter, usePaging()])]);
  const rows = valueOf(outcome)?.data.filter(({ state }) => state !== "closed") ?? [];
  const chosen = rows.filter((row) => ticked.includes(keyOf(row)));
  const tick = (label: string, keys: string[]): JSX.Element => {
    const isOn = keys.length > 0 && keys.every((key) => ticked.includes(key));
    const toggle = (): void => setTicked(isOn ? ticked.filter((key) => !keys.includes(key)) : [...ticked, ...keys]);
    return <input type="checkbox" aria-label={label} checked={isOn} onChange={toggle} />;
  };
  const select: Column<FindingRow> = [
    tick("Select all on this page", rows.map(keyOf)),
    (row) => row.state !== "closed" && tick(`Select ${idOf(row)} in ${row.slug} on ${row.system}`, [keyOf(row)]),
    "tight",
  ];
  const subjects = within === "system" ? [FLAW] : within === "flaw" ? [SYSTEM] : [SYSTEM, FLAW];
  const columns: Column<FindingRow>[] = [
    ...mayDecide ? [select] : [],
    ...subjects,
    COMPONENT,
    SEVERITY,
    FIX,
    WHY,
    STATE,
  ];
  const finish = (result: Made): void => (setMade(result), setDeciding(undefined), setTicked([]));
  return (
    <>
      {made && <Decided key={made} {...made} />}
      {mayDecide && rows.length > 0 && (
        <div class={chosen.length > 0 ? "actions selection active" : "actions selection"}>
          <button
            type="button"
            disabled={chosen.length === 0}
            onClick={() =>
              setDeciding(chosen)}
          >
            Decide…
          </button>
          <span>
            {chosen.length > 0 ? `${plural(chosen.length, "finding")} selected` : "Select findings to triage."}
          </span>
        </div>
      )}
      <Paged label="Findings" noun="finding" columns={columns} outcome={outcome} empty={empty} />
      {rows.length > 0 && <WithRole role="triage" to="decide on findings" />}
      {deciding && <Decide rows={deciding} onDone={finish} onClose={() => setDeciding(undefined)} />}
    </>
  );
}
