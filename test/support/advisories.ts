/** Makers of small advisory files, and a short way to read a scan. */
import type { Dataset } from "../../src/dataset/mod.ts";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import type { Component } from "../../src/model/mod.ts";
import { cve5Record } from "./fixtures.ts";

/** `events` is written as in `"introduced 1.0, fixed 1.2"`. */
export function osvPackage(ecosystem: string, name: string, events: string, rest: object = {}) {
  const list = events.split(", ").map((event) => Object.fromEntries([event.split(" ")]));
  return { package: { ecosystem, name }, ranges: [{ type: "ECOSYSTEM", events: list }], ...rest };
}

export function osvRecord(id: string, affected: object[], rest: object = {}) {
  return { id, modified: "2024-03-01T00:00:00Z", summary: `The flaw of ${id}`, affected, ...rest };
}

export function overrideRecord(cve_id: string, cpeMatch: object[], references: string[] = []) {
  return {
    _annotation: { cve_id, description: `Anchore's copy of ${cve_id}.`, references },
    cve: { configurations: [{ nodes: [{ operator: "OR", cpeMatch }] }] },
  };
}

export function secdbFile(distroversion: string, packages: Record<string, Record<string, string[]>>) {
  return { distroversion, packages: Object.entries(packages).map(([name, secfixes]) => ({ pkg: { name, secfixes } })) };
}

/** Each of `versions` is affected unless it says otherwise. */
export function cnaRecord(id: string, name: string, versions: object[], rest: object = {}) {
  const [vendor, product] = name.split(":");
  const affected = [{ vendor, product, versions: versions.map((each) => ({ status: "affected", ...each })), ...rest }];
  return cve5Record(id, { cna: { affected } });
}

/** Gives each record a file of its own. */
export function asFiles(records: object[]) {
  return Object.fromEntries(records.map((record, index) => [`record-${index}.json`, record]));
}

/** A component written as `vendor|product|version`, with any other members. */
export function component(text: string, rest: Partial<Component> = {}): Component {
  const [vendor = "", product = "", version] = text.split("|");
  return { vendor, product, version, ...rest };
}

/**
 * A scan of one component in a few words: each finding as the id's last number, `>` and its fix, and `?` if it rests on
 * a guess; then the reason, if it is unchecked. `clear` if there is nothing to say.
 */
export async function outcome(dataset: Dataset, text: string, rest: Partial<Component> = {}): Promise<string> {
  const { results, advisories, unchecked } = await scanComponents(dataset, [component(text, rest)]);
  const findings = [...results, ...advisories].map((finding) => {
    const id = "cve_id" in finding ? Number(finding.cve_id.split("-")[2]) : finding.advisory_id;
    return `${id}${finding.patched_in && `>${finding.patched_in}`}${finding.matched_by.guesses ? "?" : ""}`;
  });
  return [...findings.sort(), ...unchecked.map(({ reason }) => reason)].join(" ") || "clear";
}

export const cve = (number: number): string => `CVE-2024-${String(number).padStart(4, "0")}`;
