import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { VexReport } from "../../../model/mod.ts";
import { type ApiError, jsonOf, withQuery } from "../lib/api.ts";
import { useAction } from "../lib/calls.ts";
import { link, relink, useRoute, valuesOf } from "../lib/route.ts";
import { useClient } from "../lib/session.ts";
import { count, plural, spoken } from "../lib/words.ts";
import { Drop, Field } from "../parts/forms.tsx";
import { Loaded, WithRole } from "../parts/outcome.tsx";
import { type Column, PagedRows } from "../parts/table.tsx";
import { FlawLink, Noted, Notice, Tag, Title } from "../parts/text.tsx";

type Statement = VexReport["statements"][number];

/** A file's report, or why it has none. */
interface Imported {
  name: string;
  report?: VexReport;
  problem?: string;
}

const COLUMNS: Column<Statement>[] = [
  ["Flaw", ({ id, status = "" }) => (
    <Noted note={spoken(status)}>
      <FlawLink id={id} />
    </Noted>
  )],
  ["Products", ({ products }) => products.join(", ")],
  ["Result", ({ result }) => <Tag tone={result === "unmatched" ? "warn" : "plain"}>{result}</Tag>, "tight"],
  ["Covers", ({ findings, systems, why, result }) => (
    <Noted note={why.join(" ")}>
      {plural(findings, "finding")}
      {result === "made" && ` on ${systems.join(", ") || "the whole site"}`}
    </Noted>
  )],
];

export function VexPage(): JSX.Element {
  return (
    <>
      <Title text="Import VEX">
        <a href={link("decisions")}>Back to the decisions</a>
      </Title>
      <WithRole role="triage" to="import VEX">
        <VexImport />
      </WithRole>
    </>
  );
}

function VexImport(): JSX.Element {
  const { send, changed } = useClient();
  const route = useRoute();
  const [outcome, run] = useAction<Imported[]>();
  const form = useRef<HTMLFormElement>(null);
  const importAll = async (files: File[]): Promise<Imported[]> => {
    const path = withQuery("/vex", valuesOf(form.current!)), imported: Imported[] = [];
    location.replace(relink(route, {}));
    for (const body of files) {
      const result = await send(path, { method: "POST", body, isSlow: true }).then(jsonOf<VexReport>)
        .then((report) => ({ report }), ({ message }: ApiError) => ({ problem: message }));
      imported.push({ name: body.name, ...result });
    }
    changed();
    return imported;
  };
  return (
    <>
      <form ref={form} class="fields" onSubmit={(event) => event.preventDefault()}>
        <Field
          label="System"
          name="system"
          defaultValue={route.query.system}
          hint="Optional: the system that the documents are about. Set it before you choose them."
          isWide
        />
      </form>
      {outcome.state !== "loading" && (
        <Drop
          label="Drop VEX documents here, or choose them"
          onFiles={(files) => run(() => importAll(files))}
        >
          OpenVEX, CycloneDX VEX or CSAF VEX. Their statements become decisions.
        </Drop>
      )}
      <Loaded outcome={outcome} waiting="Importing…">{(imported) => <Reports imported={imported} />}</Loaded>
    </>
  );
}

function Reports({ imported }: { imported: Imported[] }): JSX.Element {
  const isUnmatched = ({ result }: Statement): number => Number(result === "unmatched");
  const rows = imported.flatMap(({ report }) => report?.statements ?? []).sort((a, b) =>
    isUnmatched(b) - isUnmatched(a)
  );
  return (
    <>
      {imported.map(({ name, report, problem }, at) => (
        <Notice key={at} tone={!report ? "bad" : report.unmatched > 0 ? "warn" : "good"}>
          {name}: {!report ? problem : `${plural(report.made, "decision")} made and ${count(report.ended)} ended. ` +
            `${plural(report.unmatched, "statement")} matched nothing.`}
        </Notice>
      ))}
      {rows.length > 0 && <PagedRows label="Statements" noun="statement" columns={COLUMNS} rows={rows} empty="" />}
    </>
  );
}
