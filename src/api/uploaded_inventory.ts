/** Inventories that come in a request, and the limits that they are held to. */
import { paced, type Work } from "../base/mod.ts";
import { readUpload } from "../inventory/mod.ts";
import {
  type Component,
  componentSchema,
  fileQuerySchema,
  type Inventory,
  MAX_COMPONENTS,
  scanListSchema,
} from "../model/mod.ts";
import { readQuery, validate } from "./input.ts";
import type { Call } from "./route.ts";

/** Reads any file that `redoubt scan` does, as the call's query says. A faulty query is refused at once. */
export function fileReader({ url }: Call): (bytes: Uint8Array) => Promise<Inventory> {
  const { filename: name, ...options } = readQuery(fileQuerySchema, url);
  return async (bytes) => {
    const read = await readUpload(bytes, { ...options, name, maxComponents: MAX_COMPONENTS });
    // A file's components are held to the limits of a request's.
    await paced(checkedComponents({ components: read.packages.map(({ listed }) => listed) }));
    return read;
  };
}

export function* checkedComponents(document: unknown): Work<Component[]> {
  const components: Component[] = [];
  for (const component of validate(scanListSchema, document).components ?? []) {
    components.push(validate(componentSchema, component, "components", components.length));
    yield;
  }
  return components;
}
