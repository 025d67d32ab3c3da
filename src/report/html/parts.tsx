/** What the two HTML reports share. Preact escapes all text, and the page's policy lets nothing run or load. */
import type { ComponentChildren, JSX } from "preact";
import { renderToString } from "preact-render-to-string";
import { printable } from "../../base/mod.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

const STYLE = `
body { font: 14px/1.45 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin: 0 } h2 { font-size: 1.1rem; margin: 1.6rem 0 .4rem; break-after: avoid }
.faint { color: #57606a } .lead { font-size: 1.1rem }
.tiles { display: flex; flex-wrap: wrap; gap: .6rem; margin: 1rem 0 }
.tile { flex: 1; border: 1px solid #d0d7de; border-radius: 6px; padding: .5rem .7rem } .tile b { display: block; font-size: 1.5rem }
.alarm { border-color: #a40e26; color: #a40e26 }
.warnings { border-left: 4px solid #9a6700; background: #fff8e5; padding: .4rem .6rem .4rem 1.8rem }
table { width: 100%; border-collapse: collapse } tr { break-inside: avoid }
th, td { text-align: left; vertical-align: top; padding: .25rem .5rem .25rem 0; border-bottom: 1px solid #d0d7de; overflow-wrap: break-word }
td { max-width: 24rem } .id, .rating { white-space: nowrap } .rating { font-weight: 600 }
.MALICIOUS, .CRITICAL, .KEV { color: #a40e26 } .HIGH { color: #9a4a00 }
svg { width: 100%; max-width: 40rem; font-size: 11px } .rest { break-before: page }
@media print { body { margin: 0; font-size: 11px } }
`;

export type Cell = ComponentChildren;
export type Column<Row> = [heading: string, cell: (row: Row) => Cell];

export function page(title: string, body: JSX.Element): string {
  const html = renderToString(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        {/* deno-lint-ignore react-no-danger */}
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <main>
          <h1>{title}</h1>
          {body}
        </main>
      </body>
    </html>,
  );
  return `<!doctype html>\n${printable(html)}\n`;
}

export function Tiles({ tiles }: { tiles: [value: number | string, label: string, isAlarm?: boolean][] }): JSX.Element {
  return (
    <div class="tiles">
      {tiles.map(([value, label, isAlarm]) => (
        <div key={label} class={isAlarm && value !== 0 ? "tile alarm" : "tile"}>
          <b>{value.toLocaleString("en")}</b> {label}
        </div>
      ))}
    </div>
  );
}

export function Warnings({ warnings }: { warnings: string[] }): JSX.Element | null {
  if (warnings.length === 0) return null;
  return <ul class="warnings">{warnings.map((warning) => <li key={warning}>{warning}</li>)}</ul>;
}

interface SectionProps<Row> {
  title: string;
  columns: Column<Row>[];
  rows: Row[];
  /** Of the whole list, where `rows` are only its first. */
  total?: number;
  /** What to say if there are no rows. Without it, an empty section is left out. */
  none?: string;
}

/** A titled table. A column with nothing in it is left out. */
export function Section<Row>(
  { title, columns, rows, total = rows.length, none }: SectionProps<Row>,
): JSX.Element | null {
  if (rows.length === 0 && !none) return null;
  const filled = columns.filter(([, cell]) => rows.some((row) => (cell(row) ?? "") !== ""));
  return (
    <section>
      <h2>{title}</h2>
      {rows.length === 0 ? <p>{none}</p> : (
        <table>
          <thead>
            <tr>{filled.map(([heading]) => <th key={heading} scope="col">{heading}</th>)}</tr>
          </thead>
          <tbody>
            {rows.map((row, at) => (
              <tr key={at}>{filled.map(([heading, cell]) => <td key={heading}>{cell(row)}</td>)}</tr>
            ))}
          </tbody>
        </table>
      )}
      {total > rows.length && <p class="faint">The first {rows.length} of {total.toLocaleString("en")}.</p>}
    </section>
  );
}

export function id(text: string): JSX.Element {
  return <span class="id">{text}</span>;
}

/** `word` is one of the program's own, such as a severity. */
export function rating(word: string): JSX.Element {
  return <span class={`rating ${word}`}>{word}</span>;
}

export function exploitation({ cisa_kev, has_exploit }: { cisa_kev?: boolean; has_exploit?: boolean }): Cell {
  return cisa_kev ? <span class="rating KEV">Exploited (KEV)</span> : has_exploit ? "Public exploit" : "";
}
