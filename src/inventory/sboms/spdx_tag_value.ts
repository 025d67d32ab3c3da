import { invalid, unreadableLine } from "../errors.ts";
import { requireFewComponents } from "../limits.ts";
import type { Listing } from "../listing.ts";
import { linesOf } from "../syntax.ts";
import { readSpdx } from "./spdx.ts";

/** What JSON calls the tags of a package. */
const MEMBERS = new Map([
  ["SPDXID", "SPDXID"],
  ["PackageVersion", "versionInfo"],
  ["PackageSupplier", "supplier"],
  ["PackageOriginator", "originator"],
  ["PackageSourceInfo", "sourceInfo"],
  ["PrimaryPackagePurpose", "primaryPackagePurpose"],
]);
/** These start an element that has an id of its own, and is no package. */
const OTHER_ELEMENTS = new Set(["FileName", "SnippetSPDXID", "DocumentName"]);

interface TaggedPackage extends Record<string, unknown> {
  externalRefs: { referenceType?: string; referenceLocator?: string }[];
}

export function isSpdxTagValue(start: string): boolean {
  return /^SPDXVersion:/m.test(start);
}

/** Reads SPDX 2 in its tag-value form, by spelling it as JSON does. */
export function readSpdxTagValue(text: string): Listing {
  const packages: TaggedPackage[] = [];
  const documentDescribes: string[] = [];
  let name: string | undefined;
  let takesId = false;
  for (const [tag, value] of tagsOf(text)) {
    const current = packages.at(-1);
    if (OTHER_ELEMENTS.has(tag)) takesId = false;
    if (tag === "DocumentName") name ??= value;
    else if (tag === "Relationship") documentDescribes.push(.../\sDESCRIBES\s+(\S+)/.exec(value)?.slice(1) ?? []);
    else if (tag === "PackageName") {
      requireFewComponents(packages.push({ name: value, externalRefs: [] }));
      takesId = true;
    } else if (tag === "ExternalRef") {
      const [, referenceType, ...locator] = value.split(/\s+/);
      current?.externalRefs.push({ referenceType, referenceLocator: locator.join(" ") });
    } else if (current && MEMBERS.has(tag) && (tag !== "SPDXID" || takesId)) current[MEMBERS.get(tag)!] ??= value;
  }
  return readSpdx({ name, documentDescribes, packages });
}

/** Of a value between `<text>` and `</text>`, only the first line is given. The rest may look like tags. */
function* tagsOf(text: string): Generator<[tag: string, value: string]> {
  let openedOn: number | undefined;
  for (const line of linesOf(text)) {
    if (openedOn !== undefined) {
      if (line.text.includes("</text>")) openedOn = undefined;
      continue;
    }
    const [, tag, value = ""] = /^\s*([A-Za-z]\w*)\s*:\s*(.*)/s.exec(line.text) ?? [];
    if (value.includes("<text>") && !value.includes("</text>")) openedOn = line.number;
    if (tag) yield [tag, value.replace(/<\/?text>/g, "")];
    else if (!line.text.trimStart().startsWith("#")) throw unreadableLine(line, "a tag and its value");
  }
  if (openedOn !== undefined) throw invalid(`The <text> on line ${openedOn} never ends. Check that the file is whole.`);
}
