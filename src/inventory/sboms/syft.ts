import { z } from "zod";
import type { InventorySubject } from "../../model/mod.ts";
import { purlComponent } from "../components.ts";
import { check } from "../errors.ts";
import type { Listing } from "../listing.ts";
import { itemsOf, member, optionalText as text } from "../syntax.ts";
import { type Entry, goStandardLibraries, listingOf } from "./entries.ts";

/** Each kind of package has metadata of its own, where the same name may mean something else. */
const lenient = text.catch("");

const artifactSchema = z.object({
  id: text,
  name: text,
  version: text,
  type: text,
  purl: text,
  cpes: z.array(z.union([z.string(), z.object({ cpe: z.string() }).transform(({ cpe }) => cpe)])).nullish(),
  locations: z.array(z.object({ path: text })).nullish(),
  metadata: z.object({
    source: lenient,
    sourceVersion: lenient,
    originPackage: lenient,
    sourceRpm: lenient,
    modularityLabel: lenient,
    vendor: lenient,
    goCompiledVersion: lenient,
    pomProperties: z.object({ groupId: text, artifactId: text }).nullish(),
  }).nullish().catch(undefined),
});
type Artifact = z.infer<typeof artifactSchema>;

const documentSchema = z.object({
  distro: z.object({ id: text, name: text, versionID: text, version: text }).nullish(),
  source: z.object({ type: text, name: text, version: text, target: z.unknown().optional() }).nullish(),
});

/** For the packages to which older versions gave no purl. */
const PURL_TYPES = new Map([["deb", "deb"], ["rpm", "rpm"], ["apk", "apk"], ["npm", "npm"], ["gem", "gem"], [
  "python",
  "pypi",
]]);

/** Reads Syft's own JSON, of any schema from 1 on. */
export function readSyft(document: unknown): Listing {
  const { distro, source } = check(documentSchema, document, "");
  const entries: Entry[] = [];
  const compilers: string[] = [];
  for (const artifact of itemsOf(document, "artifacts", artifactSchema)) {
    entries.push(entryOf(artifact));
    compilers.push(artifact.metadata?.goCompiledVersion ?? "");
  }
  const product = distro?.id || distro?.name;
  if (product) {
    entries.push({
      kind: "operating-system",
      component: { vendor: "", product, version: distro.versionID || distro.version },
    });
  }
  return listingOf([...entries, ...goStandardLibraries(compilers)], source ? subjectOf(source) : undefined);
}

function entryOf(artifact: Artifact): Entry {
  const { id, name, version, type, locations, metadata } = artifact;
  const [cpe, ...cpes] = artifact.cpes ?? [];
  const [, rpmSource, rpmVersion] = /^(.+)-([^-]+-[^-]+)\.src\.rpm$/.exec(metadata?.sourceRpm.slice(0, 500) ?? "") ??
    [];
  const isDeb = type === "deb" || type === "dpkg";
  return {
    kind: "package",
    component: {
      vendor: "",
      product: name,
      version,
      purl: artifact.purl || purlOf(artifact),
      cpe,
      cpes,
      bom_refs: id ? [id] : [],
      locations: locations?.map(({ path }) => path).filter(Boolean),
      module: metadata?.modularityLabel,
      supplier: type === "rpm" ? metadata?.vendor : undefined,
      source: isDeb ? metadata?.source : rpmSource ?? metadata?.originPackage,
      source_version: isDeb ? metadata?.sourceVersion : rpmVersion,
    },
  };
}

function purlOf({ type, name, version, metadata }: Artifact): string | undefined {
  const { groupId, artifactId } = metadata?.pomProperties ?? {};
  if (groupId && artifactId) return purlComponent("maven", `${groupId}:${artifactId}`, version).purl;
  return name && PURL_TYPES.has(type) ? purlComponent(PURL_TYPES.get(type)!, name, version).purl : undefined;
}

function subjectOf(
  { type, name, version, target }: NonNullable<z.infer<typeof documentSchema>["source"]>,
): InventorySubject | undefined {
  const given = name || (member(target, "userInput") ?? target);
  if (typeof given !== "string" || given === "") return undefined;
  return { type: type === "image" ? "container" : "application", name: given, version: version || undefined };
}
