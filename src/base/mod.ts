/** Text, time, errors, ordering and pacing. It knows nothing of the product. */
export * from "./compare.ts";
export * from "./errors.ts";
export * from "./group.ts";
export * from "./log.ts";
export * from "./memoize.ts";
export * from "./pace.ts";
export * from "./poll.ts";
export * from "./text.ts";
export * from "./time.ts";
