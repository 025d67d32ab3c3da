import type { JSX } from "preact";
import type { List, SystemRow } from "../../../model/mod.ts";
import { type Query, withQuery } from "../lib/api.ts";
import { useSite, valueOf } from "../lib/calls.ts";
import { link, systemLink, useRoute } from "../lib/route.ts";
import { useKnowsKev, useRole } from "../lib/session.ts";
import { ago, count } from "../lib/words.ts";
import { Field, Filters } from "../parts/forms.tsx";
import { WithRole } from "../parts/outcome.tsx";
import { type Column, Paged, usePaging } from "../parts/table.tsx";
import { Noted, Tag, TagLinks, Title, type Tone } from "../parts/text.tsx";
import { FirstSystem } from "./upload.tsx";

function Total({ value, tone }: { value: number; tone: Tone }): JSX.Element {
  return value > 0 ? <Tag tone={tone}>{count(value)}</Tag> : <span class="faint">0</span>;
}

function Exploited({ findings }: SystemRow): JSX.Element {
  return useKnowsKev() ? <Total value={findings.cisa_kev} tone="bad" /> : <>unknown</>;
}

export const SYSTEM_COLUMNS: Column<SystemRow>[] = [
  ["System", ({ name, findings, parts }) => (
    <Noted note={parts.find(({ os }) => os)?.os}>
      <a href={systemLink(name)}>{name}</a> {findings.malicious > 0 && <Tag tone="bad">malicious package</Tag>}
    </Noted>
  )],
  ["Tags", ({ tags }) => <TagLinks tags={tags} />],
  ["Exploited", (system) => <Exploited {...system} />, "number"],
  ["Critical", ({ findings }) => <Total value={findings.critical} tone="bad" />, "number"],
  ["Open", ({ findings }) => count(findings.open), "number"],
  ["Not judged", ({ unchecked, undecided }) => <Total value={unchecked + undecided} tone="warn" />, "number"],
  ["Last report", ({ updated_at, stale }) => <>{ago(updated_at)} {stale && <Tag tone="warn">silent</Tag>}</>, "tight"],
];

export function SystemsPage(): JSX.Element {
  const { q, tag, stale, unchecked } = useRoute().query;
  return (
    <>
      <Title text="Systems">{useRole("upload") && <a class="button" href={link("upload")}>Upload</a>}</Title>
      <WithRole role="read" to="see the site's systems">
        <SystemList filter={{ q, tag, stale, unchecked }} />
      </WithRole>
    </>
  );
}

function SystemList({ filter }: { filter: Query }): JSX.Element {
  const outcome = useSite<List<SystemRow>>(withQuery("/systems", { ...filter, ...usePaging() }));
  if (valueOf(outcome)?.total === 0 && !Object.values(filter).some(Boolean)) return <FirstSystem />;
  return (
    <>
      <Filters switches={{ stale: "Silent", unchecked: "Has something that was not judged" }}>
        <Field label="Name contains" name="q" isWide />
        <Field label="Tag" name="tag" />
      </Filters>
      <Paged
        label="Systems"
        noun="system"
        columns={SYSTEM_COLUMNS}
        outcome={outcome}
        empty="No system passes these filters."
      />
      <WithRole role="upload" to="add or update systems" />
    </>
  );
}
