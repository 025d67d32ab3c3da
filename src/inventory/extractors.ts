import type { Extractor } from "./extractor.ts";

/** Every extractor. A file goes to the first that wants it. */
export const EXTRACTORS: Extractor[] = [];
