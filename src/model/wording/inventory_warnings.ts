import { quote } from "../../base/mod.ts";
import { some } from "./coded.ts";

interface Cells {
  cells: { line: number; text: string }[];
}

function someCells({ cells }: Cells): string {
  return some(cells.map(({ line, text }) => `${quote(text)} on line ${line}`));
}

export const INVENTORY_WARNINGS = {
  repeats: ({ repeats, total }: { repeats: number; total: number }) =>
    `Entries that repeat another were scanned once: ${repeats} of ${total}.`,
  bare_files: ({ names }: { names: string[] }) =>
    `Files with no version, purl or CPE can't be scanned: ${some(names.map(quote))}.`,
  not_installed: ({ names }: { names: string[] }) => `Packages that are not installed were left out: ${some(names)}.`,
  cut_short: ({ names, command }: { names: string[]; command: string }) =>
    `The list may have cut short the names or versions that fill their column, so these are unchecked: ${
      some(names)
    }. ` +
    `Make it with "${command}", in a wider window if need be.`,
  direct_only: ({ kind }: { kind: string }) =>
    `A ${kind} names only direct dependencies. Those that they bring are scanned only if another file lists them.`,
  sheets_skipped: ({ names }: { names: string[] }) =>
    `Sheets with no header that names a product and a version were left out: ${some(names.map(quote))}.`,
  owned_packages: ({ names }: { names: string[] }) =>
    `Libraries that the distribution installed are judged as part of its packages: ${some([...new Set(names)], 3)}.`,
  archives_not_opened: ({ names }: { names: string[] }) =>
    `Archives inside the target were not opened; scan each that matters on its own: ${some(names.map(quote), 3)}.`,
  unlocked_manifests: ({ names }: { names: string[] }) =>
    `The dependencies of these projects were not scanned, since no lockfile lists them: ${
      some(names.map(quote), 3)
    }. ` +
    "Make their lockfiles, or scan what they build.",
  links_outside: ({ names }: { names: string[] }) =>
    `Links that lead out of the target were not followed: ${some(names.map(quote), 3)}.`,
  go_without_modules: ({ name }: { name: string }) =>
    `The Go program ${quote(name)} does not list its modules, so only its standard library was checked.`,
  host_folders: ({ names }: { names: string[] }) =>
    `Only ${names.join(", ")} were searched. For software elsewhere, or in containers, give its folder or image.`,
  damaged_versions: (values: Cells) =>
    `A spreadsheet seems to have turned versions into dates or numbers, so they were not used: ${someCells(values)}. ` +
    "Format the column as text and type them again; if one is right as it is, put an apostrophe before it.",
  doubtful_versions: (values: Cells) =>
    `A spreadsheet saves 1.10 as 1.1. If one wrote this file, check these versions: ${someCells(values)}.`,
};
