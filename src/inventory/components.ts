/** Components for names that a package manager wrote. */
import type { Component } from "../model/mod.ts";
import { requireFewComponents } from "./limits.ts";

/** A package's whole name, such as `@types/node` or `group:artifact`, and its version if one is pinned. */
export type Pin = [name: string, version?: string];

/** Qualifiers with no value are left out. */
export function purlComponent(
  type: string,
  name: string,
  version = "",
  qualifiers: Record<string, string | undefined> = {},
): Component {
  const path = type === "maven" ? name.replace(":", "/") : type === "pypi" ? pypiName(name) : name;
  const query = Object.entries(qualifiers).flatMap(([key, value]) => value ? `${key}=${escaped(value)}` : []).sort();
  const purl = `pkg:${type}/${path.split("/").map(escaped).join("/")}` + (version && `@${escaped(version)}`) +
    (query.length > 0 ? `?${query.join("&")}` : "");
  return { vendor: type, product: name, version, purl };
}

/** Each distinct pin as a component. A lockfile repeats a package for every place that needs it. */
export function purlComponents(type: string, pins: Iterable<Pin>): Component[] {
  const components = new Map<string, Component>();
  for (const [name, version = ""] of pins) {
    const key = `${name}\n${version}`;
    if (!components.has(key)) components.set(key, purlComponent(type, name, version));
    requireFewComponents(components.size);
  }
  return [...components.values()];
}

function pypiName(name: string): string {
  return name.toLowerCase().replaceAll("_", "-");
}

function escaped(text: string): string {
  return encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd")).replaceAll("%3A", ":");
}
