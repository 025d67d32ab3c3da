import type { JSX } from "preact";
import type { ComponentRow, List } from "../../../model/mod.ts";
import { withQuery } from "../lib/api.ts";
import { useSite } from "../lib/calls.ts";
import { systemLink, useRoute } from "../lib/route.ts";
import { plural } from "../lib/words.ts";
import { Field, Filters } from "../parts/forms.tsx";
import { WithRole } from "../parts/outcome.tsx";
import { type Column, Paged, usePaging } from "../parts/table.tsx";
import { Noted, SystemLinks, Tag, Title } from "../parts/text.tsx";

export const COMPONENT_COLUMNS: Column<ComponentRow>[] = [
  ["System", ({ system }) => <SystemLinks names={[system]} />],
  ["Component", ({ slug, vendor }) => <Noted note={vendor}>{slug}</Noted>],
  ["Version", ({ version }) => version],
  ["Part", ({ parts }) => parts.join(", ")],
  ["Findings", ({ system, slug, findings, unchecked }) => (
    <>
      {findings > 0
        ? <a href={systemLink(system, { package: slug, state: "all" })}>{plural(findings, "finding")}</a>
        : !unchecked && <span class="faint">none</span>} {unchecked && <Tag tone="warn">not checked</Tag>}
    </>
  ), "tight"],
];

export function ComponentsPage(): JSX.Element {
  return (
    <>
      <Title text="Components" />
      <WithRole role="read" to="see what is installed">
        <ComponentList />
      </WithRole>
    </>
  );
}

export function ComponentList({ system }: { system?: string }): JSX.Element {
  const { name, tag } = useRoute().query;
  const outcome = useSite<List<ComponentRow>>(withQuery("/components", { name, tag, system, ...usePaging() }));
  return (
    <>
      <Filters action="Find">
        <Field label="Name contains, or purl" name="name" placeholder="log4j" isWide />
        {!system && <Field label="Tag" name="tag" />}
      </Filters>
      <Paged
        label="Components"
        noun="component"
        columns={COMPONENT_COLUMNS.slice(system ? 1 : 0)}
        outcome={outcome}
        empty="No kept inventory lists such a component."
      />
    </>
  );
}
