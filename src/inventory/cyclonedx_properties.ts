/** What CycloneDX has no field for goes into properties, so that a written inventory reads back as it was. */
import type { ListedComponent, UnreadFile } from "../model/mod.ts";

export interface Property {
  name: string;
  value?: unknown;
}

const TEXTS = {
  slug: "redoubt:slug",
  distro: "redoubt:distro",
  source: "redoubt:source",
  source_version: "redoubt:source_version",
  module: "redoubt:module",
  supplier: "redoubt:supplier",
  owner: "redoubt:owner",
} as const;
const LISTS = {
  hosts: "redoubt:host",
  purls: "redoubt:purl",
  cpes: "redoubt:cpe",
  bom_refs: "redoubt:bom_ref",
} as const;
const UNREAD = "redoubt:unread:";

export function propertiesOf(component: ListedComponent): Property[] {
  return Object.entries({ ...TEXTS, ...LISTS }).flatMap(([field, name]) =>
    [component[field as keyof typeof TEXTS | keyof typeof LISTS] || []].flat().map((value) => ({ name, value }))
  );
}

/** Only the fields that the properties give. */
export function fieldsOf(properties: Property[]): Partial<ListedComponent> {
  const own = properties.filter(({ name, value }) => name.startsWith("redoubt:") && typeof value === "string");
  if (own.length === 0) return {};
  const values = (name: string): unknown[] => own.filter((each) => each.name === name).map(({ value }) => value);
  return Object.fromEntries([
    ...Object.entries(TEXTS).map(([field, name]) => [field, values(name)[0]]),
    ...Object.entries(LISTS).map(([field, name]) => [field, values(name)]),
  ].filter(([, value]) => (value as string | undefined)?.length));
}

export function unreadProperties(unread: UnreadFile[]): Property[] {
  return unread.map(({ location, problem }) => ({ name: UNREAD + location, value: problem }));
}

export function unreadOf(properties: Property[]): UnreadFile[] {
  return properties.filter(({ name }) => name.startsWith(UNREAD))
    .map(({ name, value }) => ({ location: name.slice(UNREAD.length), problem: String(value) }));
}
