/** `wp plugin list` and `wp theme list`, as a table, CSV or JSON. */
import { parse } from "csv-parse/sync";
import { z } from "zod";
import { purlComponent } from "../components.ts";
import { unreadableLine } from "../errors.ts";
import { requireFewComponents } from "../limits.ts";
import type { Listing } from "../listing.ts";
import { itemsOf, member, optionalText } from "../syntax.ts";
import type { ListingFormat } from "./line_list.ts";

const BORDER = /^\+[-+]+$/;

const rowSchema = z.object({ name: z.string(), status: optionalText, version: optionalText, type: optionalText });
type Row = z.infer<typeof rowSchema>;

export const wpCliList: ListingFormat = {
  recognises: (lines) => lines.slice(0, 5).some(isHeader),
  read(lines): Listing {
    const rows: Row[] = [];
    let headings: string[] | undefined;
    for (const line of lines) {
      if (isHeader(line.text)) headings = cellsOf(line.text.toLowerCase());
      else if (headings && !BORDER.test(line.text) && /\w/.test(line.text)) {
        const cells = cellsOf(line.text);
        const cell = (name: string): string => cells[headings!.indexOf(name)] ?? "";
        if (!/^[\w./-]+$/.test(cell("name")) || cells.length > headings.length) {
          throw unreadableLine(line, "a plugin or a theme");
        }
        const row = { name: cell("name"), status: cell("status"), version: cell("version"), type: cell("type") };
        requireFewComponents(rows.push(row));
      }
    }
    return listingOf(rows);
  },
};

export function readWpCliJson(document: unknown): Listing | undefined {
  const first = Array.isArray(document) ? member(document, "0") : undefined;
  if (!isWpClis(Object.keys(first ?? {}))) return undefined;
  return listingOf([...itemsOf({ rows: document }, "rows", rowSchema)]);
}

function isWpClis(fields: string[]): boolean {
  return ["name", "status", "version"].every((field) => fields.includes(field)) &&
    ["update", "update_version"].some((field) => fields.includes(field));
}

function isHeader(line: string): boolean {
  return /update/i.test(line) && isWpClis(cellsOf(line.toLowerCase()));
}

function cellsOf(line: string): string[] {
  const options = { delimiter: [",", ";", "\t", "|"], relax_quotes: true, skip_records_with_error: true };
  return parse(line.replace(/^\||\|$/g, ""), options)[0]?.map((cell) => cell.trim()) ?? [];
}

/** Both commands print the same fields. Advisories are found by the slug alone, so the kind is only for the purl. */
function listingOf(rows: Row[]): Listing {
  const isTheme = ({ name, status, type }: Row): boolean =>
    type !== "" || status === "parent" || /^twenty[a-z]+$/.test(name);
  const kind = rows.some(isTheme) ? "theme" : "plugin";
  return { components: rows.map(({ name, version }) => purlComponent(`wordpress-${kind}`, name, version)) };
}
