import { purlComponent } from "../components.ts";
import type { Listing } from "../listing.ts";
import type { Line } from "../syntax.ts";
import { type ListingFormat, PackageList } from "./line_list.ts";
import { RPM_ARCHITECTURE } from "./rpm.ts";

const START = new RegExp(String.raw`^\S+\.${RPM_ARCHITECTURE}(?:\s|$)`);
const ROW = new RegExp(String.raw`^(\S+)\.${RPM_ARCHITECTURE}\s+([^\s-]+-[^\s-]+)(?:\s+(\S+))?$`);
/** A site gives its mirror of the distribution any name, so only well-known repositories tell who built a package. */
const OTHERS_REPOSITORY =
  /^@?((?:epel|elrepo|remi|rpmfusion|pgdg|copr|docker-ce|nginx|mariadb|mongodb|gitlab|zabbix).*)/i;
const HEADING = /^(?:(Installed|Extra|Autoremove)|Available|Updated|Obsoleting|Recently Added) (?:Packages|Upgrades)$/i;

/** `dnf list --installed` and `yum list installed`. */
export const dnfList: ListingFormat = {
  recognises: (lines) => lines.some((line) => ROW.test(line) || HEADING.test(line)),
  read(lines): Listing {
    const list = new PackageList("dnf list --installed");
    let isInstalled: boolean | undefined;
    let hasRows = false;
    for (const line of unwrapped(lines)) {
      const heading = HEADING.exec(line.text);
      const [, name, version, repository = "@"] = ROW.exec(line.text) ?? [];
      if (heading) isInstalled = heading[1] !== undefined;
      // Under a heading in another language, the `@` before the repository tells.
      else if (/^\p{L}+ \p{L}+$/u.test(line.text)) isInstalled = undefined;
      // Remarks on plugins and subscriptions come first.
      else if (!name && (hasRows || START.test(line.text))) list.refuse(line);
      else if (!name) continue;
      else if (isInstalled ?? /^@|^installed$/.test(repository)) {
        list.add({ ...purlComponent("rpm", name, version), supplier: OTHERS_REPOSITORY.exec(repository)?.[1] });
      } else list.addNotInstalled(name);
      hasRows ||= name !== undefined;
    }
    return list.listing;
  },
};

/** yum goes on in the next line where a name or a version is wider than its column. */
function* unwrapped(lines: Iterable<Line>): Generator<Line> {
  const cells = ({ text }: Line): number => text.split(/\s+/).length;
  let row: Line | undefined;
  for (const line of lines) {
    if (
      row && START.test(row.text) && !START.test(line.text) && cells(row) + cells(line) <= 3 && !HEADING.test(line.text)
    ) {
      row = { number: row.number, text: `${row.text} ${line.text}` };
      continue;
    }
    if (row) yield row;
    row = line;
  }
  if (row) yield row;
}
