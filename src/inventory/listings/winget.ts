import type { Listing } from "../listing.ts";
import type { Line } from "../syntax.ts";
import { type ListingFormat, PackageList } from "./line_list.ts";

/** The headings are in the user's language, but the second is always this. */
const HEADER = /^(\S+ +)(id +)(\S+ *)/i;
const RULE = /^-{20,}$/;
/** What a console's code page makes of `…`. Each is wider than it, and shifts the columns after it. */
const ELLIPSIS = /(?:\?\?\?|ΓÇª|ÔÇª|â€¦|\ufffd)(?= |$)/g;
/** These take two columns. */
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;
const FILLER = "\u200b";

/** `winget list`. */
export const wingetList: ListingFormat = {
  recognises: (lines) => lines.some((line, index) => HEADER.test(line) && RULE.test(lines[index + 1] ?? "")),
  read(lines): Listing {
    const list = new PackageList("winget list");
    let widths: number[] | undefined;
    for (const line of lines) {
      const header = HEADER.exec(inColumns(line));
      if (header && !/\d/.test(line.text)) {
        const isLast = header[0].length === header.input.length;
        widths = [header[1]!.length, header[2]!.length, isLast ? Infinity : header[3]!.length];
      } else if (widths && !RULE.test(line.text) && !/^\d+ \D+\.$/.test(line.text)) addRow(list, line, widths);
    }
    return list.listing;
  },
};

function inColumns({ text }: Line): string {
  return text.replace(ELLIPSIS, "…").replace(WIDE, `$&${FILLER}`);
}

function addRow(list: PackageList, line: Line, widths: number[]): void {
  const text = inColumns(line);
  let start = 0;
  const [product = "", id = "", version = ""] = widths.map((width) => {
    const cell = text.slice(start, start += width);
    if (start < text.length && !cell.endsWith(" ")) list.refuse(line);
    return cell.replaceAll(FILLER, "").trim();
  });
  if (id === "") list.refuse(line);
  // An id from a source starts with the publisher: `Mozilla.Firefox`.
  const vendor = /^(?:MSIX\\)?([\w+-]+)\.[^\s\\]+$/.exec(id)?.[1] ?? "";
  if (version.endsWith("…")) list.addCutShort({ vendor, product });
  // `< 3.1` and `Unknown` say that winget could not tell.
  else list.add({ vendor, product, version: /^[<>]|^\D*$/.test(version) ? "" : version });
}
