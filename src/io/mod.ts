/** Files, locks, archives, decoding, outbound HTTP and child processes. */
export * from "./child.ts";
export * from "./decode.ts";
export * from "./decompress.ts";
export * from "./download.ts";
export * from "./durable.ts";
export * from "./file_version.ts";
export * from "./files.ts";
export * from "./http_client.ts";
export * from "./json.ts";
export * from "./lock.ts";
export * from "./retry.ts";
export * from "./network_error.ts";
export * from "./proxy.ts";
export * from "./streams.ts";
export * from "./zip.ts";
export { createOwnerOnly } from "./owner_only.ts";
