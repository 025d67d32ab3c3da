import { readInventory } from "../../src/inventory/mod.ts";
import { warningText } from "../../src/model/mod.ts";

/** An inventory as a server would be sent it, with its warnings in words. */
export function asListed({ packages, warnings }) {
  return { components: packages.map(({ listed }) => listed), warnings: warnings.map(warningText) };
}

export function read(text, options?) {
  return asListed(readInventory(new TextEncoder().encode(text), options));
}
