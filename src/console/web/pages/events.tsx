import type { ComponentChildren, JSX } from "preact";
import type { List, SiteEvent } from "../../../model/mod.ts";
import { type Query, withQuery } from "../lib/api.ts";
import { useSite } from "../lib/calls.ts";
import { flawLink, useRoute } from "../lib/route.ts";
import { count, day, moment, plural, spoken } from "../lib/words.ts";
import { Choice, Filters } from "../parts/forms.tsx";
import { WithRole } from "../parts/outcome.tsx";
import { type Column, Paged, usePaging } from "../parts/table.tsx";
import { FlawLink, Score, Signals, SystemLinks, Title } from "../parts/text.tsx";

export type Digest = Extract<SiteEvent, { type: "snapshot.digest" }>;
export type FlawEvent = Extract<SiteEvent, { type: `flaw.${string}` }>;

const TYPES: Record<SiteEvent["type"], string> = {
  "snapshot.digest": "New snapshot",
  "flaw.new": "New flaw",
  "flaw.worse": "Worse flaw",
  "flaw.fixable": "New fix",
  "system.added": "System added",
  "system.changed": "System changed",
  "system.stale": "System silent",
  "decision.lapsed": "Decision lapsed",
};

const COLUMNS: Column<SiteEvent>[] = [
  ["When", ({ at }) => moment(at), "tight"],
  ["Event", ({ type }) => TYPES[type], "tight"],
  ["What happened", describe],
];

export function digestSentence({ opened, closed, worse, fixable, unverified }: Digest): string {
  const changes = Object.entries({
    "opened": opened,
    "got worse": worse,
    "gained a fix": fixable,
    "closed": closed,
    "can no longer be confirmed": unverified,
  }).filter(([, total]) => total > 0);
  const parts = changes.map(([what, total], at) => `${at === 0 ? plural(total, "finding") : count(total)} ${what}`);
  return parts.length > 0 ? `${parts.join(", ")}.` : "No finding changed.";
}

export function FlawChange(event: FlawEvent): JSX.Element {
  const change = event.type === "flaw.worse"
    ? event.because.map(spoken).join(", ")
    : event.type === "flaw.new"
    ? "is new"
    : "gained a fix";
  return (
    <>
      <FlawLink id={event.id} /> <Score {...event} />
      <Signals {...event} /> {change} on{" "}
      <SystemLinks names={event.system_names} total={event.systems} more={flawLink(event.id)} />
    </>
  );
}

function describe(event: SiteEvent): ComponentChildren {
  const about = (system: string, text: string): JSX.Element => (
    <>
      <SystemLinks names={[system]} /> {text}.
    </>
  );
  switch (event.type) {
    case "snapshot.digest":
      return digestSentence(event);
    case "system.added":
      return about(
        event.system,
        `was added with ${plural(event.components, "component")} and ${plural(event.findings.open, "open finding")}`,
      );
    case "system.changed":
      return about(event.system, `had ${plural(event.opened, "finding")} opened and ${count(event.closed)} closed`);
    case "system.stale":
      return about(event.system, `has not reported since ${day(event.updated_at)}`);
    case "decision.lapsed":
      return (
        <>
          The decision on <FlawLink id={event.id} /> in {event.package} ended: {spoken(event.because)}.
        </>
      );
    default:
      return <FlawChange {...event} />;
  }
}

export function EventList({ filter }: { filter: Query }): JSX.Element {
  const outcome = useSite<List<SiteEvent>>(withQuery("/events", { ...filter, order: "newest", ...usePaging() }));
  return <Paged label="Events" noun="event" columns={COLUMNS} outcome={outcome} empty="No event is recorded." />;
}

export function EventsPage(): JSX.Element {
  const { type, after } = useRoute().query;
  return (
    <>
      <Title text="Events" />
      <WithRole role="read" to="see the site's events">
        <Filters>
          <Choice label="Event" name="type" options={{ "": "any", ...TYPES }} />
        </Filters>
        <EventList filter={{ type, after }} />
      </WithRole>
    </>
  );
}
